import { FileText, X } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { QuestionCard } from "../chat/QuestionCard";
import { useScroll } from "../chat/scroll";
import { Button } from "../ui/Button";
import { Badge, Notice, type Status } from "../ui/States";
import { Reply } from "../voice/Lines";
import type { Entry } from "./feed";
import type { Safety } from "./messages";
import type { CameraSession } from "./session";

const STATUSES: Record<Safety, Status> = {
  ok: ["good", ""],
  warning: ["warn", "Warning"],
  danger: ["bad", "Danger"],
  unsure: ["plain", "Unsure"],
};

/** Answers, remarks and Iriis's own questions. */
export function Said({ session }: { session: CameraSession }) {
  const { feed, conversation } = session;
  const [entries, questions] = [feed.shown.value, conversation.questions.value];
  const voice = session.voice.value;
  const heard = voice?.ended.value ? undefined : voice?.captions.lines.value.at(-1);
  const last = entries.at(-1);
  // The two sockets tell of the same question, in either order.
  const isTaken = last?.waiting && last.question === heard?.text;
  const coming = [
    ...session.asked.value,
    ...(heard?.isOwn && !heard.turn && !isTaken ? [heard] : []),
  ];
  const scroll = useScroll(undefined, questions.at(-1)?.id ?? last?.key);
  useLayoutEffect(() => {
    if (!last?.isLong || questions.length) return;
    scroll.atEnd.value = false;
    [...(scroll.box.current?.querySelectorAll(".exchange") ?? [])].at(-1)?.scrollIntoView();
  }, [last?.isLong && last.key]);
  return (
    <div class="pane said" hidden={entries.length + questions.length + coming.length === 0}>
      <section
        ref={scroll.box}
        class="scrolls"
        aria-label="Answers"
        tabIndex={0}
        onScroll={scroll.note}
      >
        <div class="stack">
          {entries.map((entry) => (
            <Exchange key={entry.key} entry={entry} />
          ))}
          {questions.map((question) => (
            <QuestionCard key={question.id} question={question} conversation={conversation} />
          ))}
          {coming.map(({ text }) => (
            <p key={text} class="muted asked" dir="auto" aria-busy>
              {text}
            </p>
          ))}
        </div>
      </section>
      {entries.length > 0 && !questions.length && (
        <Button icon={X} label="Put away" onClick={() => feed.putAway()} />
      )}
    </div>
  );
}

function Exchange({ entry }: { entry: Entry }) {
  const { question, heading, waiting, say, status, reading, problem, report, outcome } = entry;
  const [tone, warning] = STATUSES[status ?? "ok"];
  return (
    <div class="exchange" data-status={status}>
      {(question || heading) && (
        <p class="muted asked" dir="auto">
          {question || heading}
        </p>
      )}
      {waiting && (
        <p class="working">
          <span class="pulse" /> {waiting}
        </p>
      )}
      {say && (
        <p class="verdict" dir="auto">
          {warning && <Badge tone={tone}>{warning}</Badge>} {say}
        </p>
      )}
      {reading && <p class="reading">{reading}</p>}
      {problem && <Notice tone="warn">{problem}</Notice>}
      {report && (
        <a href={report.url} download>
          <FileText aria-hidden /> <bdi>{report.name}</bdi>
        </a>
      )}
      <Reply outcome={outcome} />
    </div>
  );
}
