import type { Schemas } from "../api/client";
import { counted } from "../format";
import { Badge, type Tone } from "../ui/States";
import { ownerTime } from "./times";

export type Task = Schemas["ShownTask"];

export const taskLink = (id: string) => `#/schedule/tasks/${id}`;

const STATES: Record<Task["status"], [string, Tone]> = {
  scheduled: ["Waiting", "plain"],
  running: ["Working", "warn"],
  done: ["Done", "good"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", "plain"],
};
const SOURCES = { owner: "", task: "set by another task", autonomy: "Iriis’s own idea" };

export function TaskFacts({ task }: { task: Task }) {
  const [state, tone] = STATES[task.status];
  const facts = [
    task.at && `${task.runs ? "Next" : "Begins"}: ${ownerTime(task.at)}`,
    task.repeats,
    task.watch && "reports only changes",
    task.runs > 0 && counted(task.runs, "round"),
    SOURCES[task.source],
  ];
  return (
    <div class="facts muted">
      <Badge tone={tone}>{state}</Badge>
      <span>{facts.filter(Boolean).join(" · ")}</span>
    </div>
  );
}
