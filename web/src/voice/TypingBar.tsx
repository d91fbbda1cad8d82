import { useSignal } from "@preact/signals";
import { ArrowUp } from "lucide-preact";
import type { Conversation } from "../chat/conversation";
import { Button } from "../ui/Button";

interface Props {
  placeholder: string;
  longest: number;
  conversation: Conversation;
  /** `seen` are the questions on screen. */
  onSend: (text: string, seen: string[]) => void;
}

export function TypingBar({ placeholder, longest, conversation, onSend }: Props) {
  const draft = useSignal("");
  const text = draft.value.trim();

  function submit(event: Event) {
    event.preventDefault();
    const seen = conversation.questions.value.map((question) => question.id);
    if (text) onSend(text, seen);
    draft.value = "";
  }

  return (
    <form class="composer-box typing-bar" onSubmit={submit}>
      <input
        dir="auto"
        aria-label="Message"
        placeholder={placeholder}
        enterKeyHint="send"
        maxLength={longest}
        value={draft.value}
        onInput={(event) => (draft.value = event.currentTarget.value)}
      />
      <Button submit kind="primary" icon={ArrowUp} label="Send" disabled={!text} />
    </form>
  );
}
