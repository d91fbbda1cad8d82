import { api, data, type Schemas } from "../api/client";
import { usePages } from "../api/resource";
import { momentOf } from "../format";
import { chatLink } from "../shell/route";
import { Button } from "../ui/Button";
import { askFirst } from "../ui/dialogs";
import { LongField } from "../ui/Form";
import { Fold, Row, Section } from "../ui/Layout";
import { LoadedList } from "../ui/Loaded";
import type { Status } from "../ui/States";
import { StatusBadge } from "../ui/States";
import { Receipts } from "./Receipts";
import { Asked, LIVE_MS, openSending, Passage, Stale } from "./steering";

type Work = Schemas["Work"];

interface Props {
  work: Work;
  reload: () => Promise<unknown>;
}

const STATES: Record<Work["state"], Status> = {
  queued: ["plain", "In line"],
  working: ["plain", "Working"],
  waiting: ["plain", "Waiting for experts"],
  asking: ["warn", "Needs you"],
  done: ["good", "Done"],
  failed: ["bad", "Failed"],
  stopped: ["plain", "Stopped"],
};

const useWork = (open: boolean) =>
  usePages(
    (page) => data(api.GET("/api/experts/work", { params: { query: { ...page, open } } })),
    LIVE_MS,
  );

export function AtWork({ hasExperts }: { hasExperts: boolean }) {
  // Asked for apart, or work that has waited long would fall off the first page.
  const [open, all] = [useWork(true), useWork(false)];
  const reload = () => Promise.all([open.load(), all.load()]);
  const known = all.value.value?.items ?? [];
  if (!hasExperts && !known.length) return null;
  const idle = <p class="muted">No expert is at work. In the chat, ask for what one does.</p>;
  return (
    <>
      <Stale of={open} />
      <Section title="Under way">
        <LoadedList from={open} empty={idle}>
          {(items) => (
            <Tree
              level={items.filter((each) => !items.some(({ id }) => id === each.caller))}
              among={items}
              reload={reload}
            />
          )}
        </LoadedList>
      </Section>
      {known.some((each) => each.ended) && (
        <Fold class="card" summary={<Row title="Earlier work" />}>
          <LoadedList from={all} empty={null}>
            {(items) => (
              <div class="card">
                {items
                  .filter((each) => each.ended)
                  .map((work) => (
                    <Earlier key={work.id} work={work} reload={reload} />
                  ))}
              </div>
            )}
          </LoadedList>
        </Fold>
      )}
    </>
  );
}

/** A branch in which someone needs the owner comes first. */
function Tree({ level, among, reload }: { level: Work[]; among: Work[] } & Pick<Props, "reload">) {
  const calledBy = (work: Work) => among.filter((each) => each.caller === work.id);
  const asks = (work: Work): boolean => work.state === "asking" || calledBy(work).some(asks);
  if (!level.length) return null;
  return (
    <ul class="work-tree">
      {level
        .toSorted((a, b) => Number(asks(b)) - Number(asks(a)))
        .map((work) => (
          <li key={work.id}>
            <UnderWay work={work} reload={reload} />
            <Tree level={calledBy(work)} among={among} reload={reload} />
          </li>
        ))}
    </ul>
  );
}

function UnderWay({ work, reload }: Props) {
  const params = { path: { id: work.id } };
  const steer = (title: string) =>
    openSending(
      title,
      (field, id) =>
        api
          .POST("/api/experts/work/{id}/steer", { params, body: { id, text: field("text") } })
          .finally(reload),
      <>
        {work.question && <Passage label="Question" text={work.question} />}
        <LongField label="Your message" name="text" rows={3} required />
      </>,
    );
  const stop = () =>
    askFirst(
      `Stop ${work.expert}?`,
      "The experts that it has called on stop too. What is done stays done.",
      "Stop",
      () => api.POST("/api/experts/work/{id}/stop", { params }).finally(reload),
    );
  return (
    <article class="card padded stack" aria-label={work.expert}>
      <Row title={<strong>{work.expert}</strong>} note={momentOf(work.created)}>
        <StatusBadge of={STATES[work.state]} />
      </Row>
      <Passage label="Brief" text={work.brief} />
      <Progress work={work} />
      {work.question && <Passage label="Question" text={work.question} />}
      {work.confirmation && (
        <Asked
          key={work.confirmation}
          conversation={work.conversation}
          turns={[work.id]}
          reload={reload}
        />
      )}
      <div class="buttons">
        <a class="apart" href={chatLink(work.conversation)}>
          Conversation
        </a>
        <Button onClick={stop}>Stop</Button>
        {work.question ? (
          <Button kind="primary" onClick={() => steer(`Answer ${work.expert}`)}>
            Answer
          </Button>
        ) : (
          <Button onClick={() => steer(`Tell ${work.expert}`)}>Interject</Button>
        )}
      </div>
    </article>
  );
}

function Earlier({ work, reload }: Props) {
  const judge = (verdict: Work["verdict"]) =>
    api
      .POST("/api/experts/work/{id}/verdict", {
        params: { path: { id: work.id } },
        body: { verdict },
      })
      .finally(reload);
  const judged = `Judged ${work.verdict} by ${work.judge === "owner" ? "you" : "the model"}`;
  const summary = (
    <Row title={work.line.join(" › ")} note={<span class="one-line">{work.brief}</span>}>
      <StatusBadge of={STATES[work.state]} />
    </Row>
  );
  return (
    <Fold summary={summary}>
      <div class="stack">
        <Passage label={`Brief · ${momentOf(work.created)}`} text={work.brief} />
        <Progress work={work} />
        {work.result && <Passage label="Result" text={work.result} />}
        <small>{work.verdict ? judged : "Not judged"}</small>
        <div class="buttons">
          <Button onClick={() => judge("good")}>Good</Button>
          <Button onClick={() => judge("poor")}>Poor</Button>
        </div>
      </div>
    </Fold>
  );
}

function Progress({ work }: { work: Work }) {
  return (
    <>
      <Receipts receipts={work.receipts} />
      {work.steering.length > 0 && <Passage label="You said" text={work.steering.join("\n")} />}
    </>
  );
}
