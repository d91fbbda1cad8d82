import { Lightbulb } from "lucide-preact";
import { api, data, type Schemas } from "../api/client";
import { usePages } from "../api/resource";
import { callLink } from "../calls/calls";
import { taskLink } from "../schedule/TaskFacts";
import { ownerTime, zoneNote } from "../schedule/times";
import { LoadedList } from "../ui/Loaded";
import { Empty, Notice } from "../ui/States";
import { Words } from "../ui/Words";
import { Plan } from "./Plan";

type Wake = Schemas["Wake"];

const ACTIONS: Record<Wake["action"], [done: string, withheld: string]> = {
  plan: ["Planned the day", "Made no plan"],
  none: ["Chose to do nothing", "Came to no decision"],
  message: ["Wrote to you", "Wanted to write to you"],
  call: ["Called you", "Wanted to call you"],
  emergency: ["Made an emergency call", "Wanted to make an emergency call"],
  task: ["Began a task", "Wanted to begin a task"],
  work: ["Turned to a project", "Wanted to work on a project"],
  practice: ["Turned to a hobby", "Wanted to practise a hobby"],
};

export function Thoughts() {
  const wakes = usePages((query) => data(api.GET("/api/wakes", { params: { query } })), 5000);
  const empty = (
    <Empty icon={Lightbulb} title="No thoughts yet">
      <p>Each time Iriis wakes on its own, what it thought and decided is written here.</p>
    </Empty>
  );
  return (
    <LoadedList from={wakes} empty={empty}>
      {(items) => (
        <div class="stack">
          {zoneNote() && <p class="muted">{zoneNote()}</p>}
          {items.map((wake) => (
            <Thought key={wake.id} wake={wake} />
          ))}
        </div>
      )}
    </LoadedList>
  );
}

function Thought({ wake: { at, action, thought, detail, withheld, made } }: { wake: Wake }) {
  const title = ACTIONS[action][withheld ? 1 : 0];
  const isCall = action === "call" || action === "emergency";
  return (
    <article class="card padded section" aria-label={title}>
      <div class="section-title">
        <h2>{title}</h2>
        <time class="muted" dateTime={at}>
          {ownerTime(at)}
        </time>
      </div>
      {thought && <Words text={thought} />}
      {detail && (
        <div class="decided">
          {action === "plan" ? <Plan text={detail} /> : <Words text={detail} />}
        </div>
      )}
      {withheld && <Notice tone="warn">{detail ? `Held back. ${withheld}` : withheld}</Notice>}
      {made && (
        <div class="links">
          <a href={(isCall ? callLink : taskLink)(made)}>See the {isCall ? "call" : "work"}</a>
        </div>
      )}
    </article>
  );
}
