import type { Schemas } from "../api/client";
import { counted } from "../format";
import { Facts } from "../ui/Layout";
import type { Status } from "../ui/States";
import { StatusBadge } from "../ui/States";
import { ownerTime } from "./times";

export type Task = Schemas["ShownTask"];

export const taskLink = (id: string) => `#/schedule/tasks/${id}`;

const STATES: Record<Task["status"], Status> = {
  scheduled: ["plain", "Waiting"],
  running: ["warn", "Working"],
  done: ["good", "Done"],
  failed: ["bad", "Failed"],
  cancelled: ["plain", "Cancelled"],
};
const SOURCES = { owner: "", task: "set by another task", autonomy: "Iriis’s own idea" };

export function TaskFacts({ task }: { task: Task }) {
  const facts = [
    task.at && `${task.runs ? "Next" : "Begins"}: ${ownerTime(task.at)}`,
    task.repeats,
    task.watch && "reports only changes",
    task.runs > 0 && counted(task.runs, "round"),
    SOURCES[task.source],
  ];
  return (
    <Facts of={facts}>
      <StatusBadge of={STATES[task.status]} />
    </Facts>
  );
}
