import { Clock, RotateCcw, Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Receipts } from "../activity/Receipts";
import { reachable } from "../api/client";
import { Files } from "../files/Files";
import { withoutHandles } from "../files/handles";
import { UploadChips } from "../files/UploadChips";
import { uploadsOf } from "../files/uploads";
import { timeOf } from "../format";
import { Markdown, PlainText } from "../markdown/Markdown";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { askFirst } from "../ui/dialogs";
import { Notice } from "../ui/States";
import type { Conversation, Message } from "./conversation";
import { LinkPreviews } from "./LinkPreviews";
import type { LiveTurn } from "./liveTurn";
import { discard, holdUp, type Outgoing, post, waitsForFiles } from "./outbox";

const INTERRUPTED = /(?<=^| )\[interrupted\](?=$|\n)/;

interface Props {
  conversation: Conversation;
  saved?: Message;
}

export function OwnMessage(
  props: Props & Pick<Outgoing, "text" | "files"> & { unsent?: Outgoing },
) {
  const { conversation, saved, unsent } = props;
  const text = withoutHandles(props.text);
  const uploads = unsent ? uploadsOf(unsent.id) : [];
  const isHeld = !reachable.value || holdUp.value || (unsent && waitsForFiles(unsent));
  return (
    <article class="message own" aria-label="You" tabIndex={-1}>
      <UploadChips uploads={uploads} />
      <Files files={saved?.files ?? props.files ?? []} savedText={saved?.text} />
      {text && (
        <p class="bubble" dir="auto">
          <PlainText text={text} />
        </p>
      )}
      {saved && <LinkPreviews message={saved} />}
      {unsent?.refusal ? (
        <Notice
          tone="bad"
          action={
            <>
              <CopyButton text={text} />
              <Button icon={Trash2} label="Discard" onClick={() => discard(unsent.id)} />
            </>
          }
        >
          {`Not sent. ${unsent.refusal}`}
        </Notice>
      ) : unsent && isHeld ? (
        <div class="message-tools shown">
          <Clock aria-hidden /> <span>Waiting to be sent</span>
          <Button icon={Trash2} label="Discard" onClick={() => discard(unsent.id)} />
        </div>
      ) : (
        <Tools conversation={conversation} saved={saved} />
      )}
    </article>
  );
}

export function Reply(props: Props & { live?: LiveTurn; isLast: boolean }) {
  const { conversation, saved, live, isLast } = props;
  const reply = saved ?? live?.reply.value;
  if (!reply) return null;
  const isWorking = live !== undefined && conversation.working.value.includes(live);
  if (live && !isWorking && !reply.text && !reply.receipts.length) return null;

  const text = withoutHandles(reply.text).replace(INTERRUPTED, "*(stopped)*");
  const asked = conversation.messages.value?.findLast(
    (each) => each.role === "user" && each.turn && each.turn === saved?.turn,
  );
  const status = conversation.askers.value ? "Waiting for your answer" : live?.status.value;
  const retry = () => asked?.turn && post(conversation.name, asked.text, { retries: asked.turn });
  return (
    <article class="message" aria-label="Iriis" aria-busy={isWorking} tabIndex={-1}>
      {reply.failed ? (
        <Notice tone="warn">
          <Markdown text={text} />
        </Notice>
      ) : (
        text && <Markdown text={text} />
      )}
      <Files files={reply.files} savedText={saved?.text} />
      {saved && <LinkPreviews message={saved} />}
      <Receipts receipts={reply.receipts} />
      {isWorking ? (
        <p class="working">
          <span class="pulse" aria-hidden />
          <span class={status ? "" : "unseen"}>{status || "Working"}</span>
        </p>
      ) : (
        <Tools conversation={conversation} saved={saved} shown={isLast}>
          {asked && (isLast || reply.failed) && (
            <Button icon={RotateCcw} label="Try again" onClick={retry} />
          )}
        </Tools>
      )}
    </article>
  );
}

function Tools(props: Props & { shown?: boolean; children?: ComponentChildren }) {
  const { conversation, saved } = props;
  if (!saved) return <div class="message-tools" />;
  const words = withoutHandles(saved.text);
  const also = saved.role === "user" ? " and what Iriis learned from it" : "";
  const erase = () =>
    askFirst(
      "Delete this message?",
      `It goes for good, with the files and tool results of its exchange${also}.`,
      "Delete",
      () => conversation.erase(saved),
    );
  return (
    <div class={`message-tools ${props.shown ? "shown" : ""}`}>
      {words && <CopyButton text={words} />}
      {props.children}
      <Button icon={Trash2} label="Delete" onClick={erase} />
      <time dateTime={saved.created}>{timeOf(saved.created)}</time>
    </div>
  );
}
