import { ShieldQuestion } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { Arguments } from "../activity/Receipts";
import { toolTitle } from "../activity/toolTitle";
import { Button } from "../ui/Button";
import { askFirst } from "../ui/dialogs";
import { Fold, Scroller, Verbatim } from "../ui/Layout";
import { Notice } from "../ui/States";
import { announce } from "../ui/toast";
import type { Conversation, Question } from "./conversation";

const WARNING = "Warning: ";

interface Props {
  question: Question;
  conversation: Pick<Conversation, "answer">;
}

/** The server writes a question as a title, then one `name: value` to a line. */
export function QuestionCard({ question, conversation }: Props) {
  // A flow's approval is in the flow's own words, and there is no tool to allow for good.
  const isApproval = question.tool === "go_ahead";
  const [first, ...lines] = isApproval ? ["Go ahead?"] : question.question.split("\n");
  // The tool goes by the same name as on its receipt.
  const title = first?.startsWith("Allow ") ? `Allow “${toolTitle(question.tool)}”?` : first;
  const warning = lines.at(-1)?.startsWith(WARNING) ? lines.pop() : undefined;
  useEffect(() => announce(question.question), [question.question]);

  const always = () =>
    askFirst(
      `Always allow “${toolTitle(question.tool)}”?`,
      "Iriis will run this call, and later ones without asking. You can undo that in Settings.",
      "Always allow",
      () => conversation.answer(question, true, true),
    );
  return (
    <section class="card question stack" aria-label={title}>
      <h3>
        <ShieldQuestion aria-hidden /> {title}
      </h3>
      {isApproval && (
        <Scroller class="passage">
          <p dir="auto">{question.question}</p>
        </Scroller>
      )}
      {lines.length > 0 && (
        <dl class="pairs">
          {lines.map((line) => (
            <div key={line}>
              <dt>{line.slice(0, line.indexOf(": "))}</dt>
              <dd dir="auto">{line.slice(line.indexOf(": ") + 2)}</dd>
            </div>
          ))}
        </dl>
      )}
      {warning && <Notice tone="warn">{warning.slice(WARNING.length)}</Notice>}
      {question.command ? (
        <Fold class="inline" summary="Show the command">
          <Verbatim text={question.command} />
        </Fold>
      ) : (
        lines.length > 0 && (
          <Fold class="inline" summary="Show the exact call">
            <Arguments given={question.arguments} />
          </Fold>
        )
      )}
      <div class="buttons">
        {!isApproval && (
          <Button kind="quiet" class="apart" onClick={always}>
            Always allow
          </Button>
        )}
        <div class="buttons">
          <Button onClick={() => conversation.answer(question, false)}>Decline</Button>
          <Button kind="primary" onClick={() => conversation.answer(question, true)}>
            Approve
          </Button>
        </div>
      </div>
    </section>
  );
}
