import { ListChecks } from "lucide-preact";
import { api, data } from "../api/client";
import { usePages } from "../api/resource";
import { LinkRow } from "../ui/Layout";
import { Empty } from "../ui/States";
import { Words } from "../ui/Words";
import { Agenda } from "./Agenda";
import { type Task, TaskFacts, taskLink } from "./TaskFacts";
import { TaskForm } from "./TaskForm";

const useTasks = (status: Task["status"][]) =>
  usePages((page) => data(api.GET("/api/tasks", { params: { query: { ...page, status } } })), 3000);

export function Tasks() {
  const open = useTasks(["scheduled", "running"]);
  const past = useTasks(["done", "failed", "cancelled"]);
  const empty = (
    <Empty icon={ListChecks} title="No tasks in hand">
      <p>Iriis works on a task while you are away, and reports in the chat.</p>
    </Empty>
  );
  return (
    <Agenda noun="task" title="In hand" open={open} past={past} empty={empty} form={<TaskForm />}>
      {(task) => (
        <LinkRow
          key={task.id}
          href={taskLink(task.id)}
          title={<Words text={task.title} />}
          note={<TaskFacts task={task} />}
        />
      )}
    </Agenda>
  );
}
