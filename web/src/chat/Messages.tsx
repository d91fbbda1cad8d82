import { Clock, FileText, RotateCcw, Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Receipts } from "../activity/Receipts";
import { reachable } from "../api/client";
import { timeOf } from "../format";
import { Link, Markdown, PlainText } from "../markdown/Markdown";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { askFirst } from "../ui/dialogs";
import { Notice } from "../ui/States";
import type { Conversation, Message } from "./conversation";
import { LinkPreviews } from "./LinkPreviews";
import type { LiveTurn } from "./liveTurn";
import { discard, holdUp, type Outgoing, post } from "./outbox";

const INTERRUPTED = /(?<=^| )\[interrupted\](?=$|\n)/;

interface Props {
  conversation: Conversation;
  saved?: Message;
}

export function OwnMessage(props: Props & { text: string; unsent?: Outgoing }) {
  const { conversation, saved, text, unsent } = props;
  return (
    <article class="message own" aria-label="You" tabIndex={-1}>
      <p class="bubble" dir="auto">
        <PlainText text={text} />
      </p>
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
      ) : unsent && (!reachable.value || holdUp.value) ? (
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

  const text = reply.text.replace(INTERRUPTED, "*(stopped)*");
  const asked = conversation.messages.value?.findLast(
    (each) => each.role === "user" && each.turn && each.turn === saved?.turn,
  );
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
      <Files files={reply.files} />
      {saved && <LinkPreviews message={saved} />}
      <Receipts receipts={reply.receipts} />
      {isWorking ? (
        <p class="working">
          <span class="pulse" aria-hidden />
          <span class={live.status.value ? "" : "unseen"}>{live.status.value || "Working"}</span>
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
      <CopyButton text={saved.text} />
      {props.children}
      <Button icon={Trash2} label="Delete" onClick={erase} />
      <time dateTime={saved.created}>{timeOf(saved.created)}</time>
    </div>
  );
}

function Files({ files }: Pick<Message, "files">) {
  if (!files.length) return null;
  return (
    <div class="chips">
      {files.map(({ url, name, media_type: type }) =>
        type.startsWith("image/") ? (
          <Link key={url} href={url}>
            <img class="picture" src={url} alt={name} />
          </Link>
        ) : (
          <Link key={url} href={url} class="button plain chip">
            <FileText aria-hidden /> {name}
          </Link>
        ),
      )}
    </div>
  );
}
