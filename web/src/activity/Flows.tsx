import { Play, Workflow } from "lucide-preact";
import { api, data, type Schemas } from "../api/client";
import { usePages, useResource } from "../api/resource";
import { Button } from "../ui/Button";
import { Fold, Row, Section } from "../ui/Layout";
import { Loaded, LoadedList } from "../ui/Loaded";
import { Empty } from "../ui/States";
import { type Job, JobDetails, JobLine, needsOwner } from "./Job";
import { JsonField, parsed } from "./json";
import { LIVE_MS, openSending, Stale } from "./steering";

const useJobs = (...status: Job["status"][]) =>
  usePages(
    (page) => data(api.GET("/api/jobs", { params: { query: { ...page, status } } })),
    LIVE_MS,
  );

export function Flows() {
  const flows = useResource(() => data(api.GET("/api/flows")), 10_000);
  const [open, ended] = [useJobs("running", "waiting", "parked"), useJobs("done", "cancelled")];
  const reload = () => Promise.all([open.load(), ended.load()]);

  const start = ({ name: flow }: Schemas["ShownFlow"]) =>
    openSending(
      `Start ${flow}`,
      async (field, id) => {
        const input = parsed(field("json") || "{}");
        await api.POST("/api/jobs", { body: { id, flow, input, conversation: "main" } });
        await reload();
      },
      <JsonField label="Input" />,
      "Start",
    );
  const list = (jobs: Job[]) => (
    <div class="card">
      {jobs.map((job) => (
        // The key makes one open when it comes to need the owner.
        <Fold
          key={`${job.id} ${needsOwner(job)}`}
          startsOpen={needsOwner(job)}
          summary={<JobLine job={job} />}
        >
          <JobDetails job={job} reload={reload} />
        </Fold>
      ))}
    </div>
  );
  const idle = <p class="muted">No job is under way. Start a flow below.</p>;
  return (
    <Loaded from={flows}>
      {({ items }) => (
        <>
          <Stale of={open} />
          {(items.length > 0 || !!open.value.value?.items.length) && (
            <Section title="Under way">
              <LoadedList from={open} empty={idle}>
                {(jobs) =>
                  list(jobs.toSorted((a, b) => Number(needsOwner(b)) - Number(needsOwner(a))))
                }
              </LoadedList>
            </Section>
          )}
          {items.length ? (
            <Section title="Your flows">
              <div class="card">
                {items.map((flow) => (
                  <Row key={flow.name} title={flow.name} note={flow.description}>
                    <Button icon={Play} label={`Start ${flow.name}`} onClick={() => start(flow)}>
                      Start
                    </Button>
                  </Row>
                ))}
              </div>
            </Section>
          ) : (
            <Empty icon={Workflow} title="No flows yet">
              <p>
                A flow is a Python file with <code>run(ctx, inp)</code> in an expert’s{" "}
                <code>flows/</code> folder. <code>iriis flows example</code> adds one to try.
              </p>
            </Empty>
          )}
          {ended.value.value?.items.length !== 0 && (
            <Section title="Earlier jobs">
              <LoadedList from={ended} empty={null}>
                {list}
              </LoadedList>
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}
