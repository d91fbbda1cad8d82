import { ChevronRight, ListChecks } from "lucide-preact";
import { api, data } from "../api/client";
import { usePages } from "../api/resource";
import { Empty } from "../ui/States";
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
        <a key={task.id} class="row" href={taskLink(task.id)}>
          <div class="row-text">
            <p dir="auto">{task.title}</p>
            <TaskFacts task={task} />
          </div>
          <ChevronRight class="muted" aria-hidden />
        </a>
      )}
    </Agenda>
  );
}
