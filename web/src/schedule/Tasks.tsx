import { ChevronRight, ListChecks, Plus } from "lucide-preact";
import { api, data } from "../api/client";
import { usePages } from "../api/resource";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/dialogs";
import { Section } from "../ui/Layout";
import { LoadedList } from "../ui/Loaded";
import { Empty } from "../ui/States";
import { type Task, TaskFacts, taskLink } from "./TaskFacts";
import { TaskForm } from "./TaskForm";
import { zoneNote } from "./times";

const useTasks = (status: Task["status"][]) =>
  usePages((page) => data(api.GET("/api/tasks", { params: { query: { ...page, status } } })), 3000);

export function Tasks() {
  const open = useTasks(["scheduled", "running"]);
  const past = useTasks(["done", "failed", "cancelled"]);
  const action = (
    <Button kind="primary" icon={Plus} onClick={() => openDialog("New task", <TaskForm />)}>
      New task
    </Button>
  );
  const empty = (
    <Empty icon={ListChecks} title="No tasks in hand">
      <p>Iriis works on a task while you are away, and reports in the chat.</p>
    </Empty>
  );
  return (
    <>
      <Section title="In hand" note={zoneNote()} action={action}>
        <LoadedList from={open} empty={empty}>
          {list}
        </LoadedList>
      </Section>
      {past.value.value?.items.length !== 0 && (
        <Section title="Past">
          <LoadedList from={past} empty={null}>
            {list}
          </LoadedList>
        </Section>
      )}
    </>
  );
}

const list = (tasks: Task[]) => (
  <div class="card entries">
    {tasks.map((task) => (
      <a key={task.id} class="row" href={taskLink(task.id)}>
        <div class="row-text">
          <p dir="auto">{task.title}</p>
          <TaskFacts task={task} />
        </div>
        <ChevronRight class="muted" aria-hidden />
      </a>
    ))}
  </div>
);
