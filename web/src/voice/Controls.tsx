import { Hand, type LucideIcon, Mic, MicOff, Square, X } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { LONGEST_MESSAGE } from "../chat/Composer";
import type { Conversation } from "../chat/conversation";
import type { VoiceSession } from "./session";
import { TypingBar } from "./TypingBar";

interface Props {
  session: VoiceSession;
  conversation: Conversation;
  onEnd: () => void;
}

export function Controls({ session, conversation, onEnd }: Props) {
  const [isMuted, pushToTalk] = [session.isMuted.value, session.pushToTalk.value];
  return (
    <>
      {pushToTalk && session.capture.isOpen.value && session.state.value !== "blocked" && (
        <HoldToTalk session={session} />
      )}
      <div class="voice-controls">
        <Round
          icon={isMuted ? MicOff : Mic}
          name="Mute"
          isOn={isMuted}
          onClick={() => session.mute(!isMuted)}
        />
        <Round
          icon={Hand}
          name="Push to talk"
          isOn={pushToTalk}
          onClick={() => session.setPushToTalk(!pushToTalk)}
        />
        <Round
          icon={Square}
          name="Stop"
          isIdle={!session.canStop.value}
          onClick={() => session.stop()}
        />
        <Round icon={X} name="End" class="end" onClick={onEnd} />
      </div>
      <TypingBar
        placeholder="Or type"
        longest={LONGEST_MESSAGE}
        conversation={conversation}
        onSend={(text, seen) => session.type(text, seen)}
      />
    </>
  );
}

interface RoundProps {
  icon: LucideIcon;
  name: string;
  isOn?: boolean;
  isIdle?: boolean;
  class?: string;
  onClick: () => void;
}

function Round({ icon: Icon, name, isOn, isIdle, onClick, ...props }: RoundProps) {
  return (
    <button
      type="button"
      class={`round ${props.class ?? ""}`}
      aria-pressed={isOn}
      aria-disabled={isIdle}
      onClick={isIdle ? undefined : onClick}
      // A click leaves the focus where it is, so that the space bar still talks.
      onMouseDown={(event) => event.preventDefault()}
    >
      <span>
        <Icon aria-hidden />
      </span>
      {name}
    </button>
  );
}

export function HoldToTalk({ session }: { session: VoiceSession }) {
  const release = () => session.release();

  useEffect(() => {
    const over = new AbortController();
    const onKey = (event: KeyboardEvent) => {
      const isTaken = (event.target as Element).closest(
        "input, summary, button:not(.hold), dialog",
      );
      if (event.key !== " " || isTaken) return;
      event.preventDefault();
      session.press();
    };
    addEventListener("keydown", onKey, over);
    addEventListener("keyup", (event: KeyboardEvent) => event.key === " " && release(), over);
    addEventListener("blur", release, over);
    return () => {
      over.abort();
      release();
    };
  }, [session]);

  return (
    <button
      type="button"
      class="button primary big hold"
      aria-pressed={session.isPressed.value}
      aria-keyshortcuts="Space"
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        session.press();
      }}
      onPointerUp={release}
      onPointerCancel={release}
      onContextMenu={(event) => event.preventDefault()}
    >
      <Mic aria-hidden /> Hold to talk <kbd aria-hidden>Space</kbd>
    </button>
  );
}
