import { useSignal, useSignalEffect } from "@preact/signals";
import { MessageSquare, Mic } from "lucide-preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { poll } from "../api/waiting";
import { Conversation } from "../chat/conversation";
import { unavailable } from "../media";
import { chatLink, go } from "../shell/route";
import { Screen } from "../shell/Screen";
import { Button } from "../ui/Button";
import { Notice } from "../ui/States";
import { Controls } from "./Controls";
import { Captions } from "./captions";
import { Lines } from "./Lines";
import type { Target } from "./link";
import { wanted } from "./opening";
import { type State, VoiceSession } from "./session";
import { keepScreenOn } from "./wakeLock";

// For a question that is answered on another device.
const POLL_MS = 3000;

const WORDS: Record<State, [state: string, hint: string]> = {
  connecting: ["Connecting", ""],
  blocked: ["Waiting for you", "The browser needs a tap before Iriis can speak and listen."],
  listening: ["Listening", "Speak whenever you like."],
  waiting: ["Ready", "Hold the button while you speak."],
  hearing: ["Hearing you", ""],
  thinking: ["Thinking", ""],
  speaking: ["Speaking", ""],
  muted: ["Muted", "The microphone is off."],
  asleep: ["Asleep", "The microphone is off."],
};

/** `#/voice/CONVERSATION`. */
export function VoiceScreen({ name }: { name: string }) {
  const conversation = useMemo(() => new Conversation(name), []);
  const captions = useMemo(() => new Captions(), []);
  const current = useSignal<VoiceSession | undefined>(undefined);
  const session = current.value;
  const state = session?.state.value ?? "asleep";
  const end = () => current.peek()?.end();

  function wake(target: Target = { conversation: name }) {
    end();
    if (!unavailable("microphone")) current.value = new VoiceSession(target, captions);
  }

  useLayoutEffect(() => {
    const target = wanted.value;
    if (target?.conversation !== name) return;
    wanted.value = undefined;
    wake(target);
  }, [wanted.value]);

  useLayoutEffect(() => {
    addEventListener("pagehide", end);
    return () => {
      removeEventListener("pagehide", end);
      end();
    };
  }, []);

  useEffect(() => poll(conversation.refresh, POLL_MS), []);
  useSignalEffect(() => {
    if (current.value?.news.value) queueMicrotask(conversation.refresh);
  });
  useEffect(() => (state === "asleep" ? undefined : keepScreenOn()), [state === "asleep"]);

  const leave = () => go(chatLink(name), { replace: true });
  const problem =
    unavailable("microphone") || session?.problem.value || session?.capture.problem.value;
  const needsTap = state === "blocked" || session?.capture.problem.value;
  const isEmpty = !captions.lines.value.length && !conversation.questions.value.length;
  return (
    <Screen
      title="Voice"
      actions={<Button icon={MessageSquare} label="Back to the chat" onClick={leave} />}
    >
      <div class={`voice ${isEmpty ? "bare" : ""}`} data-state={state}>
        <div class="presence">
          <Orb session={session} />
          <h2>{WORDS[state][0]}</h2>
          <p class="muted">{problem ? "" : hintFor(state, session)}</p>
        </div>
        {!isEmpty && <Lines captions={captions} conversation={conversation} />}
        <div class="column voice-foot">
          {problem && <Notice tone="bad">{problem}</Notice>}
          {session && needsTap && (
            <Button kind="primary" class="big" icon={Mic} onClick={() => session.unblock()}>
              Tap to talk
            </Button>
          )}
          {session && state !== "asleep" ? (
            <Controls session={session} conversation={conversation} onEnd={leave} />
          ) : unavailable("microphone") ? (
            <Button class="big" icon={MessageSquare} onClick={leave}>
              Write instead
            </Button>
          ) : (
            <Button kind="primary" class="big" icon={Mic} onClick={() => wake()}>
              Wake
            </Button>
          )}
        </div>
      </div>
    </Screen>
  );
}

function hintFor(state: State, session?: VoiceSession): string {
  if (session?.ended.value === "silence")
    return "It was quiet for a while, so the microphone is off.";
  return session?.note.value || session?.status.value || WORDS[state][1];
}

/** The level goes straight to the style, since it changes thirty times a second. */
function Orb({ session }: { session?: VoiceSession }) {
  const orb = useRef<HTMLDivElement>(null);
  useEffect(
    () =>
      session?.level.subscribe((level) => orb.current?.style.setProperty("--level", `${level}`)),
    [session],
  );
  return <div ref={orb} class="orb" aria-hidden />;
}
