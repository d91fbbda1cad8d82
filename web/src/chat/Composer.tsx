import { useSignal } from "@preact/signals";
import { ArrowUp, Mic, Square } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Attach } from "../files/Attach";
import { UploadChips } from "../files/UploadChips";
import { uploadsOf } from "../files/uploads";
import { keep, recall } from "../storage";
import { Button } from "../ui/Button";
import { toast } from "../ui/toast";
import { Recorder, WaitingNotes } from "../voice/VoiceNotes";
import type { Conversation } from "./conversation";
import { post } from "./outbox";

export const LONGEST_MESSAGE = 100_000;

export const draftKey = (conversation: string) => `draft.${conversation}`;

// On a phone, Enter makes a new line, and the keyboard should not spring up unasked.
const hasKeyboard = () => matchMedia("(hover: hover)").matches;

export function Composer({ conversation }: { conversation: Conversation }) {
  const key = draftKey(conversation.name);
  const draft = useSignal(recall<string>(key) ?? "");
  const uploads = uploadsOf(key);
  const box = useRef<HTMLTextAreaElement>(null);
  const isRecording = useSignal(false);

  useLayoutEffect(() => {
    if (hasKeyboard()) box.current?.focus();
  }, [isRecording.value]);

  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = "0";
    box.current.style.height = `${box.current.scrollHeight}px`;
  }, [draft.value, isRecording.value]);

  function write(text: string) {
    draft.value = text;
    keep(key, text || undefined);
  }

  function submit(event: Event) {
    event.preventDefault();
    const text = draft.value.trim();
    const failed = uploads.find((each) => each.error);
    if (failed) return toast(`“${failed.name}” was not uploaded. Try it again, or remove it.`);
    if ([...text].length > LONGEST_MESSAGE) {
      return toast(
        `A message can have ${LONGEST_MESSAGE.toLocaleString()} characters. Shorten it.`,
      );
    }
    const seen = conversation.questions.value.map((question) => question.id);
    if (text || uploads.length) post(conversation.name, text, { seen, draft: key });
    write("");
    box.current?.focus();
  }

  function onKey(event: KeyboardEvent) {
    // Safari ends a composition before its Enter arrives, and marks that only by this code.
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
    if (event.ctrlKey || event.metaKey || (hasKeyboard() && !event.shiftKey)) submit(event);
  }

  async function stop() {
    if (hasKeyboard()) box.current?.focus();
    await conversation.stop();
  }

  const isWorking = conversation.working.value.length > 0;
  const askers = conversation.askers.value;
  const canSend = draft.value.trim() !== "" || uploads.length > 0;
  return (
    <form class="column composer" onSubmit={submit}>
      <UploadChips uploads={uploads} />
      <WaitingNotes conversation={conversation.name} />
      {isRecording.value ? (
        <Recorder conversation={conversation} onDone={() => (isRecording.value = false)} />
      ) : (
        <div class="composer-box">
          <Attach draft={key} />
          <textarea
            ref={box}
            rows={1}
            dir="auto"
            aria-label="Message"
            placeholder={askers ? `Answer ${askers}` : "Message Iriis"}
            value={draft.value}
            onInput={(event) => write(event.currentTarget.value)}
            onKeyDown={onKey}
          />
          <Button
            icon={Mic}
            label="Record a voice note"
            onClick={() => (isRecording.value = true)}
          />
          {isWorking && <Button kind="plain" icon={Square} label="Stop" onClick={stop} />}
          {(canSend || !isWorking || askers) && (
            <Button submit kind="primary" icon={ArrowUp} label="Send" disabled={!canSend} />
          )}
        </div>
      )}
    </form>
  );
}
