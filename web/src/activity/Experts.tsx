import { MessageSquare, Trash2, Users } from "lucide-preact";
import { api, data, type Schemas } from "../api/client";
import { usePages, useResource } from "../api/resource";
import { stick } from "../chat/Answerer";
import { counted, momentOf, seconds } from "../format";
import { chatLink, go } from "../shell/route";
import { newId } from "../storage";
import { Button } from "../ui/Button";
import { askFirst } from "../ui/dialogs";
import { Fold, Row, Section } from "../ui/Layout";
import { Loaded, LoadedList } from "../ui/Loaded";
import { Empty, Notice } from "../ui/States";
import { AtWork } from "./Work";

type Expert = Schemas["ShownExpert"];

export function Experts() {
  const experts = useResource(() => data(api.GET("/api/experts")), 5000);
  return (
    <Loaded from={experts}>
      {({ items, problems }) => (
        <>
          <AtWork hasExperts={items.length > 0} />
          {problems.length > 0 && (
            <Section
              title="Problems"
              note="An expert stays out until its files, in Iriis’s home, are mended."
            >
              {problems.map((problem) => (
                <Notice key={problem} tone="warn">
                  {withoutHome(problem)}
                </Notice>
              ))}
            </Section>
          )}
          {items.length ? (
            <Section title="Your experts">
              <div class="card">
                {items.map((expert) => (
                  <Fold
                    key={expert.name}
                    summary={<Row title={expert.name} note={expert.description} />}
                  >
                    <Profile expert={expert} />
                  </Fold>
                ))}
              </div>
            </Section>
          ) : (
            <Empty icon={Users} title="No experts yet">
              <p>
                An expert is a folder with a <code>SKILL.md</code>, under <code>experts/</code> in
                Iriis’s home. <code>iriis flows example</code> adds a small team to learn from.
              </p>
            </Empty>
          )}
        </>
      )}
    </Loaded>
  );
}

/** A problem begins with its file's whole path, most of which is the same for all. */
function withoutHome(problem: string): string {
  const [home] = problem.match(/^\/.*?\/(?=experts[/,])/) ?? [];
  return home ? problem.replaceAll(home, "") : problem;
}

function Profile({ expert }: { expert: Expert }) {
  const facts = {
    Team: expert.team,
    "Tool servers": expert.servers.join(", ") || "none",
    Clearance: expert.clearance,
    Memory: expert.memory,
    Sources: expert.sources.join(", "),
    "May call on": expert.peers.join(", "),
    Flows: expert.flows.join(", "),
    Scorecard: scoreOf(expert.score),
  };
  async function talk() {
    const name = newId();
    await stick(name, expert.name);
    go(chatLink(name));
  }
  return (
    <div class="stack">
      <dl class="grants">
        {Object.entries(facts)
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <div key={name}>
              <dt class="muted">{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
      </dl>
      <Notes expert={expert.name} />
      <div class="buttons">
        <Button icon={MessageSquare} onClick={talk}>
          Talk to this expert
        </Button>
      </div>
    </div>
  );
}

function scoreOf({ routed, good, poor, failed, seconds: median }: Expert["score"]): string {
  if (!routed) return "no work yet";
  const counts = `asked ${counted(routed, "time")}: ${good} good, ${poor} poor, ${failed} failed`;
  return median == null ? counts : `${counts} · usually ${seconds(median)}`;
}

function Notes({ expert }: { expert: string }) {
  const notes = usePages(
    (page) => data(api.GET("/api/experts/notes", { params: { query: { ...page, expert } } })),
    5000,
  );
  const remove = (id: number) =>
    askFirst("Delete the note?", "The expert forgets it for good.", "Delete", () =>
      api.DELETE("/api/experts/notes/{id}", { params: { path: { id } } }).finally(notes.load),
    );
  return (
    <LoadedList from={notes} empty={<p class="muted">It has kept no notes.</p>}>
      {(items) => (
        <div class="card">
          {items.map(({ id, text, created }) => (
            <Row key={id} title={text} note={`Noted ${momentOf(created)}`}>
              <Button icon={Trash2} label="Delete the note" onClick={() => remove(id)} />
            </Row>
          ))}
        </div>
      )}
    </LoadedList>
  );
}
