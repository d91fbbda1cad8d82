import { Mic, MicOff, Square, VolumeX } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { Button } from "../ui/Button";
import { Notice } from "../ui/States";
import { HoldToTalk } from "../voice/Controls";
import type { State, VoiceSession } from "../voice/session";
import { TypingBar } from "../voice/TypingBar";
import { LONGEST_WORDS } from "./messages";
import type { CameraSession } from "./session";

const PROMPTS: Partial<Record<State, string>> = {
  connecting: "Connecting…",
  listening: "Listening, or type",
  hearing: "Hearing you",
  speaking: "Speaking",
  muted: "Muted. Type here",
};

/** The ways to ask: aloud, and by typing. */
export function Talk({ session }: { session: CameraSession }) {
  const last = session.voice.value;
  const voice = last?.ended.value ? undefined : last;
  const state = voice?.state.value ?? "asleep";
  const problem = last?.problem.value || voice?.capture.problem.value;
  const note =
    last?.ended.value === "silence"
      ? "It was quiet for a while, so the microphone is off."
      : voice?.note.value;

  useEffect(() => {
    if (last?.news.value) void session.conversation.refresh();
  }, [last?.news.value]);

  return (
    <>
      {problem ? <Notice tone="bad">{problem}</Notice> : note && <p class="pane muted">{note}</p>}
      {voice && (state === "blocked" || voice.capture.problem.value) ? (
        <Button kind="primary" icon={Mic} onClick={() => voice.unblock()}>
          Tap to talk
        </Button>
      ) : (
        voice?.pushToTalk.value && voice.capture.isOpen.value && <HoldToTalk session={voice} />
      )}
      <div class="asking" data-state={state}>
        {voice ? (
          <Speech voice={voice} />
        ) : (
          <Button
            class="disc"
            icon={Mic}
            label="Talk"
            disabled={!session.isReady.value}
            onClick={() => session.listen()}
          />
        )}
        <TypingBar
          placeholder={PROMPTS[state] ?? "Ask about what you see"}
          longest={LONGEST_WORDS}
          conversation={session.conversation}
          onSend={(text, seen) => session.ask(text, seen)}
        />
      </div>
    </>
  );
}

function Speech({ voice }: { voice: VoiceSession }) {
  const isMuted = voice.isMuted.value;
  return (
    <>
      <Button
        class={isMuted ? "disc" : "disc live"}
        icon={isMuted ? MicOff : Mic}
        label={isMuted ? "Unmute" : "Mute"}
        onClick={() => voice.mute(!isMuted)}
      />
      {voice.canStop.value ? (
        <Button key="stop" class="disc" icon={Square} label="Stop" onClick={() => voice.stop()} />
      ) : (
        <Button
          key="end"
          class="disc"
          icon={VolumeX}
          label="End speech"
          onClick={() => voice.end()}
        />
      )}
    </>
  );
}
