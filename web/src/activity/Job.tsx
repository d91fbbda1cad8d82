import { api, data, type Schemas } from "../api/client";
import { useResource } from "../api/resource";
import { dotted, momentOf } from "../format";
import { chatLink } from "../shell/route";
import { Button } from "../ui/Button";
import { askFirst } from "../ui/dialogs";
import { Field } from "../ui/Form";
import { Fold, Row } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Notice, type Status, StatusBadge } from "../ui/States";
import { JsonField, parsed, Value } from "./json";
import { Asked, LIVE_MS, openSending } from "./steering";

export type Job = Schemas["ShownJob"];
type Step = Schemas["ShownJobStep"];

interface Props {
  job: Job;
  reload: () => Promise<unknown>;
}

const STATUSES: Record<Job["status"] | Step["status"], Status> = {
  running: ["plain", "Running"],
  waiting: ["plain", "Waiting"],
  checking: ["plain", "Checking"],
  parked: ["warn", "Parked"],
  unconfirmed: ["warn", "Unconfirmed"],
  done: ["good", "Done"],
  failed: ["bad", "Failed"],
  cancelled: ["plain", "Cancelled"],
  stopped: ["plain", "Stopped"],
};
const KINDS: Record<Step["kind"], string> = {
  step: "Step",
  now: "Clock",
  read: "Source",
  tell: "Message",
  sleep: "Timer",
  signal: "Signal",
  approval: "Approval",
  expert: "Expert",
  effect: "Effect",
};

const isOpen = ({ status }: Job) => status !== "done" && status !== "cancelled";
export const needsOwner = (job: Job) =>
  job.status === "parked" || job.waits_for?.kind === "approval";

function waitOf({ kind, name, until }: Schemas["Wait"]): string {
  if (kind === "approval") return "Waits for your approval";
  const what = kind === "sleep" ? "Sleeps" : `Waits for the ${kind} “${name}”`;
  return until ? `${what} until ${momentOf(until)}` : what;
}

export function JobLine({ job }: { job: Job }) {
  const facts = [momentOf(job.created), job.waits_for && waitOf(job.waits_for)];
  return (
    <Row title={job.flow} note={dotted(facts)}>
      <StatusBadge of={STATUSES[job.status]} />
    </Row>
  );
}

export function JobDetails({ job, reload }: Props) {
  const journal = useResource(
    () => data(api.GET("/api/jobs/{id}", { params: { path: { id: job.id } } })),
    isOpen(job) ? LIVE_MS : undefined,
  );
  // A step that calls a tool is a turn of the same id.
  const turns = journal.value.value?.steps.map((step) => step.id) ?? [];
  return (
    <div class="stack">
      {job.problem && isOpen(job) && (
        <>
          <Notice tone="warn">{job.problem}</Notice>
          <p class="muted">{job.on_resume}</p>
        </>
      )}
      {job.status === "waiting" && (
        <Asked conversation={job.conversation} turns={turns} reload={reload} />
      )}
      <Value label="Input" value={job.input} />
      <Loaded from={journal}>{({ steps }) => <Steps steps={steps} />}</Loaded>
      <Value label="Result" value={job.result} />
      <Controls job={job} reload={reload} />
    </div>
  );
}

function Steps({ steps }: { steps: Step[] }) {
  if (!steps.length) return <p class="muted">It has taken no step.</p>;
  return (
    <div class="card">
      {steps.map((step) => {
        const facts = [KINDS[step.kind], momentOf(step.started), step.set_aside && "set aside"];
        const line = (
          <Row key={step.id} title={step.name || KINDS[step.kind]} note={dotted(facts)}>
            <StatusBadge of={STATUSES[step.status]} />
          </Row>
        );
        if (step.result == null) return line;
        return (
          <Fold key={step.id} summary={line}>
            <Value label="Result" value={step.result} />
          </Fold>
        );
      })}
    </div>
  );
}

function Controls({ job, reload }: Props) {
  const params = { path: { id: job.id } };
  const resume = (effect?: "again" | "done") =>
    api.POST("/api/jobs/{id}/resume", { params, body: { effect } }).finally(reload);
  const again = () =>
    askFirst("Send it again?", "If it did take place, it will happen twice.", "Send again", () =>
      resume("again"),
    );
  const takeAsDone = () =>
    askFirst("Take it as done?", "The flow goes on as if it took place.", "Take as done", () =>
      resume("done"),
    );
  const cancel = () =>
    askFirst("Cancel the job?", "It cannot be resumed. What is done stays done.", "Cancel it", () =>
      api.POST("/api/jobs/{id}/cancel", { params }).finally(reload),
    );
  const remove = () =>
    askFirst("Delete the job?", "Its steps go for good. Its messages to you stay.", "Delete", () =>
      api.DELETE("/api/jobs/{id}", { params }).finally(reload),
    );
  const awaited = job.waits_for?.kind === "signal" ? job.waits_for.name : "";
  const signal = () =>
    openSending(
      "Send a signal",
      async (field, id) => {
        const body = { id, name: field("name"), payload: parsed(field("json") || "null") };
        await api.POST("/api/jobs/{id}/signal", { params, body }).finally(reload);
      },
      <>
        <Field label="Name" name="name" defaultValue={awaited} autocapitalize="off" required />
        <JsonField label="Payload" />
      </>,
    );
  return (
    <div class="buttons">
      <a class="apart" href={chatLink(job.conversation)}>
        Conversation
      </a>
      {isOpen(job) ? (
        <>
          <Button onClick={cancel}>Cancel job</Button>
          <Button onClick={signal}>Signal</Button>
        </>
      ) : (
        <Button onClick={remove}>Delete</Button>
      )}
      {job.status === "parked" && (
        <>
          {job.effect_in_doubt && <Button onClick={again}>Send again</Button>}
          {job.effect_in_doubt && <Button onClick={takeAsDone}>Take as done</Button>}
          <Button kind="primary" onClick={() => resume()}>
            Resume
          </Button>
        </>
      )}
    </div>
  );
}
