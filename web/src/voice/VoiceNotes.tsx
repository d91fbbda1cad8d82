import { useSignal } from "@preact/signals";
import { ArrowUp, Trash2 } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Conversation } from "../chat/conversation";
import { helpWith } from "../media";
import { newId } from "../storage";
import { Button } from "../ui/Button";
import { Notice, Spinner } from "../ui/States";
import { toast } from "../ui/toast";
import { addNote, discardNote, notes, sendNote } from "./notes";
import { type Recording, record } from "./recording";

const LONGEST_MINUTES = 5;
const CUT_SHORT = "The recording was cut short.";
const TOO_LONG = `A voice note can last ${LONGEST_MINUTES} minutes.`;

const clock = (seconds: number) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

interface Props {
  conversation: Conversation;
  onDone: () => void;
}

/** Records one note, for as long as it is shown. One that is cut short waits for the owner. */
export function Recorder({ conversation, onDone }: Props) {
  const seconds = useSignal<number | undefined>(undefined);
  const bar = useRef<HTMLDivElement>(null);
  const outcome = useRef<"send" | "cancel" | { held: string }>({ held: CUT_SHORT });

  function finish(how: typeof outcome.current) {
    outcome.current = how;
    onDone();
  }

  useLayoutEffect(() => {
    const seen = conversation.questions.peek().map((question) => question.id);
    let recording: Recording | undefined;
    let isShown = true;

    async function run() {
      recording = await record();
      if (!isShown) return recording.stop();
      const began = performance.now();
      const elapsed = () => (performance.now() - began) / 1000;
      seconds.value = 0;
      const timer = setInterval(() => {
        seconds.value = Math.floor(elapsed());
        if (isShown && elapsed() >= LONGEST_MINUTES * 60) finish({ held: TOO_LONG });
      }, 250);
      const file = await recording.file;
      clearInterval(timer);
      const how = outcome.current;
      if (how === "cancel") return;
      const note = {
        id: newId(),
        conversation: conversation.name,
        file,
        seconds: Math.max(elapsed(), 1),
        seen,
      };
      addNote(how === "send" ? note : { ...note, ...how });
    }

    run()
      .catch((error) => toast(helpWith("microphone", error)))
      .finally(() => isShown && onDone());
    return () => {
      isShown = false;
      recording?.stop();
    };
  }, []);

  const isOn = seconds.value !== undefined;
  useEffect(() => bar.current?.querySelector<HTMLElement>(".primary")?.focus(), [isOn]);
  return (
    <div ref={bar} class="composer-box recorder">
      <Button icon={Trash2} label="Cancel the voice note" onClick={() => finish("cancel")} />
      <p>
        {isOn ? <span class="pulse" aria-hidden /> : <Spinner />}
        {isOn ? "Recording" : "Opening the microphone"}
        {isOn && (
          <span role="timer" class="muted">
            {clock(seconds.value ?? 0)}
          </span>
        )}
      </p>
      <Button
        kind="primary"
        icon={ArrowUp}
        label="Send the voice note"
        disabled={!isOn}
        onClick={() => finish("send")}
      />
    </div>
  );
}

export function WaitingNotes({ conversation }: { conversation: string }) {
  const own = notes.value.filter((note) => note.conversation === conversation);
  if (!own.length) return null;
  return (
    <ul class="voice-notes" aria-label="Voice notes">
      {own.map((note) => {
        const discard = (
          <Button icon={Trash2} label="Discard the voice note" onClick={() => discardNote(note)} />
        );
        return (
          <li key={note.id}>
            {note.held ? (
              <Notice
                tone="bad"
                action={
                  <div class="buttons">
                    {discard}
                    <Button onClick={() => sendNote(note)}>Send it</Button>
                  </div>
                }
              >
                {`Your voice note (${clock(note.seconds)}) is not sent. ${note.held}`}
              </Notice>
            ) : (
              <div class="working">
                <Spinner /> Writing down your voice note ({clock(note.seconds)}) {discard}
              </div>
            )}
          </li>
        );
      })}
    </ul>
  );
}
