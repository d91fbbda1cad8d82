import { ArrowDown } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { Offer } from "../autonomy/Offer";
import { Button } from "../ui/Button";
import { Notice, Skeleton } from "../ui/States";
import type { Conversation } from "./conversation";
import { OwnMessage, Reply } from "./Messages";
import { post } from "./outbox";
import { QuestionCard } from "./QuestionCard";
import { rowsOf } from "./rows";
import { useScroll } from "./scroll";

const OPENERS = ["What can you do?", "What time is it in Tokyo?", "What is 15% of 86.40?"];

export function Transcript({ conversation }: { conversation: Conversation }) {
  const messages = conversation.messages.value;
  const rows = rowsOf(conversation);
  const scroll = useScroll(messages?.[0]?.id, conversation.unsent.value.at(-1)?.id);
  const lastKey = rows.at(-1)?.key;

  return (
    <div class="transcript">
      <section
        ref={scroll.box}
        class="scrolls"
        aria-label="Messages"
        tabIndex={0}
        onScroll={scroll.note}
      >
        <div class="column messages">
          {!messages && <NotLoaded conversation={conversation} />}
          {messages && !rows.length && <Welcome name={conversation.name} />}
          {conversation.earlier.value && <Earlier conversation={conversation} />}
          {rows.map((row) =>
            row.kind === "day" ? (
              <h2 key={row.key} class="day">
                {row.label}
              </h2>
            ) : row.kind === "time" ? (
              <p key={row.key} class="arrival">
                {row.label}
              </p>
            ) : row.kind === "user" ? (
              <OwnMessage {...row} key={row.key} conversation={conversation} />
            ) : (
              <Reply
                {...row}
                key={row.key}
                conversation={conversation}
                isLast={row.key === lastKey}
              />
            ),
          )}
          {conversation.questions.value.map((question) => (
            <QuestionCard key={question.id} question={question} conversation={conversation} />
          ))}
        </div>
      </section>
      {!scroll.atEnd.value && (
        <Button
          class="to-end"
          kind="plain"
          icon={ArrowDown}
          label="Go to the end"
          onClick={scroll.toEnd}
        />
      )}
    </div>
  );
}

function Earlier({ conversation }: { conversation: Conversation }) {
  const holder = useRef<HTMLDivElement>(null);
  const cursor = conversation.earlier.value;
  useEffect(() => {
    const element = holder.current;
    const observer = new IntersectionObserver(
      // If it fails, the button is there.
      ([entry]) => entry?.isIntersecting && conversation.loadEarlier().catch(() => {}),
      { root: element?.closest(".scrolls"), rootMargin: "300px" },
    );
    if (element) observer.observe(element);
    return () => observer.disconnect();
  }, [cursor]);
  return (
    <div ref={holder} class="earlier">
      <Button kind="quiet" onClick={() => conversation.loadEarlier()}>
        Show earlier messages
      </Button>
    </div>
  );
}

function NotLoaded({ conversation }: { conversation: Conversation }) {
  if (!conversation.error.value) return <Skeleton />;
  return (
    <Notice tone="bad" action={<Button onClick={conversation.refresh}>Try again</Button>}>
      {conversation.error.value}
    </Notice>
  );
}

function Welcome({ name }: { name: string }) {
  return (
    <div class="empty welcome">
      <img src="/icon.svg" alt="" width={56} height={56} />
      <h2>What can I do for you?</h2>
      <p>Whatever I do comes with a receipt.</p>
      <div class="chips">
        {OPENERS.map((text) => (
          <Button key={text} class="chip" onClick={() => post(name, text)}>
            {text}
          </Button>
        ))}
      </div>
      <Offer />
    </div>
  );
}
