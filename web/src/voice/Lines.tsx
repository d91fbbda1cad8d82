import { Receipts } from "../activity/Receipts";
import type { Conversation } from "../chat/conversation";
import { QuestionCard } from "../chat/QuestionCard";
import { useScroll } from "../chat/scroll";
import { Files } from "../files/Files";
import { Markdown } from "../markdown/Markdown";
import { Notice } from "../ui/States";
import type { Captions, Line, Outcome } from "./captions";

interface Props {
  captions: Captions;
  conversation: Conversation;
}

export function Lines({ captions, conversation }: Props) {
  const lines = captions.lines.value;
  const scroll = useScroll(undefined, lines.findLast((line) => line.isOwn)?.key.toString());
  return (
    <section
      ref={scroll.box}
      class="scrolls"
      aria-label="Captions"
      tabIndex={0}
      onScroll={scroll.note}
    >
      <div class="column captions">
        {lines.map((line) => (
          <Caption key={line.key} line={line} />
        ))}
        {conversation.questions.value.map((question) => (
          <QuestionCard key={question.id} question={question} conversation={conversation} />
        ))}
      </div>
    </section>
  );
}

function Caption({ line }: { line: Line }) {
  const { isOwn, turn, text } = line;
  if (isOwn) {
    return (
      <article class="message own" aria-label="You" aria-busy={!turn}>
        <p class="bubble" dir="auto">
          {text}
        </p>
      </article>
    );
  }
  return <Reply outcome={line} />;
}

export function Reply({ outcome: { text, receipts, files, error } }: { outcome: Outcome }) {
  if (!text && !receipts.length && !files.length && !error) return null;
  return (
    <article class="message" aria-label="Iriis">
      {text && <Markdown text={text} />}
      {error && !text.includes(error) && <Notice tone="warn">{error}</Notice>}
      <Files files={files} />
      <Receipts receipts={receipts} />
    </article>
  );
}
