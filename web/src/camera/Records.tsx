import { api, data, type Schemas } from "../api/client";
import { usePages, useResource } from "../api/resource";
import { withoutHandles } from "../files/handles";
import { dotted, momentOf } from "../format";
import { Markdown } from "../markdown/Markdown";
import { Button } from "../ui/Button";
import { askFirst } from "../ui/dialogs";
import { Facts, Fold, Row, Section } from "../ui/Layout";
import { Loaded, LoadedList } from "../ui/Loaded";
import { Badge } from "../ui/States";
import { Words } from "../ui/Words";
import type { Run } from "./messages";
import { Readings } from "./Readings";

type Job = Schemas["HandedJob"];
type Reload = () => Promise<unknown>;

const POLL_MS = 3000;
const OUTCOMES = { seen: "Seen to be done", done: "Marked as done", skipped: "Skipped" };

export function Records() {
  const runs = usePages((query) => data(api.GET("/api/runs", { params: { query } })));
  const jobs = usePages(
    (query) => data(api.GET("/api/camera-jobs", { params: { query } })),
    POLL_MS,
  );
  const readings = usePages((query) => data(api.GET("/api/readings", { params: { query } })));
  const reload = () => Promise.all([runs, jobs, readings].map((each) => each.load()));
  const none = <p class="card row muted">None yet.</p>;
  const reportOf = (run: Run) => jobs.value.value?.items.find((each) => each.run === run.id);
  return (
    <>
      <Section title="Runs" note="Each time that you went through a procedure.">
        <LoadedList from={runs} empty={none}>
          {(all) => (
            <div class="card">
              {all.map((run) => (
                <Fold key={run.id} summary={<RunLine run={run} />}>
                  <RunDetails id={run.id} report={reportOf(run)} onChange={reload} />
                </Fold>
              ))}
            </div>
          )}
        </LoadedList>
      </Section>
      <Section title="Reviews and reports" note="Ask for them in the camera’s options.">
        <LoadedList from={jobs} empty={none}>
          {(all) => (
            <div class="card">
              {all.map((job) => (
                <JobEntry key={job.id} job={job} />
              ))}
            </div>
          )}
        </LoadedList>
      </Section>
      <Section title="Readings" note="What Iriis read from your gauges and displays.">
        <LoadedList from={readings} empty={none}>
          {(all) => (
            <div class="card">
              <Readings readings={all} />
            </div>
          )}
        </LoadedList>
      </Section>
    </>
  );
}

function RunLine({ run: { title, began, step, steps } }: { run: Run }) {
  const note = (
    <Facts of={[momentOf(began)]}>
      {step < steps.length && (
        <Badge>
          At step {step + 1} of {steps.length}
        </Badge>
      )}
    </Facts>
  );
  return <Row title={<bdi>{title}</bdi>} note={note} />;
}

function RunDetails({ id, report, onChange }: { id: string; report?: Job; onChange: Reload }) {
  const params = { path: { id } };
  const run = useResource(() => data(api.GET("/api/runs/{id}", { params })));
  const erase = () =>
    askFirst(
      "Delete this run?",
      "Its photos and readings go with it. Reports stay.",
      "Delete",
      () => api.DELETE("/api/runs/{id}", { params }).finally(onChange),
    );
  const write = () => api.POST("/api/runs/{id}/report", { params }).then(onChange);
  return (
    <div class="stack">
      <Loaded from={run}>
        {({ steps, outcomes }) => (
          <ol class="steps">
            {steps.map(({ instruction }, place) => {
              const { how, note, has_photo } = outcomes.find(({ step }) => step === place) ?? {};
              return (
                <li key={place}>
                  <Words text={instruction} />
                  <p class="muted">{dotted([how ? OUTCOMES[how] : "Not done", note])}</p>
                  {has_photo && (
                    <img
                      src={`/api/runs/${id}/steps/${place}/photo`}
                      alt={`Step ${place + 1}`}
                      loading="lazy"
                    />
                  )}
                </li>
              );
            })}
          </ol>
        )}
      </Loaded>
      <div class="buttons">
        <Button onClick={erase}>Delete</Button>
        <Button busy={report?.status === "running"} onClick={write}>
          Make a report
        </Button>
        {report && <ReportLink job={report} />}
      </div>
    </div>
  );
}

function ReportLink({ job: { kind, url } }: { job: Job }) {
  if (kind !== "report" || !url) return null;
  return (
    <a class="button primary" href={url} download>
      Download the report
    </a>
  );
}

function JobEntry({ job }: { job: Job }) {
  const { kind, status, question, detail, created } = job;
  const summary = (
    <Row
      title={kind === "report" ? "Report" : <bdi>{question || "Review"}</bdi>}
      note={momentOf(created)}
    >
      {status === "running" && <Badge>Under way</Badge>}
      {status === "failed" && <Badge tone="bad">Failed</Badge>}
    </Row>
  );
  return (
    <Fold summary={summary}>
      <div class="stack">
        <Markdown text={withoutHandles(detail)} />
        <div class="buttons">
          <ReportLink job={job} />
        </div>
      </div>
    </Fold>
  );
}
