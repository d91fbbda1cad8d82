import { api, data } from "../api/client";
import { useResource } from "../api/resource";
import { Markdown } from "../markdown/Markdown";
import { chatLink, go } from "../shell/route";
import { BackLink, Page, Screen } from "../shell/Screen";
import { Button } from "../ui/Button";
import { askFirst, DialogForm, openDialog } from "../ui/dialogs";
import { LongField } from "../ui/Form";
import { Row, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Words } from "../ui/Words";
import { Rounds } from "./Rounds";
import { type Task, TaskFacts } from "./TaskFacts";

const LIST = "#/schedule/tasks";

const at = (id: string) => ({ params: { path: { id } } });

export function TaskScreen({ id }: { id: string }) {
  const task = useResource(() => data(api.GET("/api/tasks/{id}", at(id))), 2000);
  return (
    <Screen title="Task">
      <Page>
        <BackLink href={LIST}>All tasks</BackLink>
        <Loaded from={task}>{(found) => <Details task={found} onChange={task.load} />}</Loaded>
      </Page>
    </Screen>
  );
}

interface Props {
  task: Task;
  onChange: () => Promise<void>;
}

function Details({ task, onChange }: Props) {
  return (
    <>
      <div class="card padded stack">
        <div class="section">
          <h2 dir="auto">{task.title}</h2>
          <TaskFacts task={task} />
        </div>
        {task.goal !== task.title && <Words text={task.goal} />}
        <Buttons task={task} onChange={onChange} />
      </div>
      {task.result && (
        <Section
          title={task.repeat ? "Latest result" : "Result"}
          action={
            <div class="links">
              <a href={chatLink(task.conversation)}>Conversation</a>
            </div>
          }
        >
          <div class="card padded">
            <Markdown text={task.result} />
          </div>
        </Section>
      )}
      {task.steering.length > 0 && (
        <Section title="What you added">
          <div class="card">
            {task.steering.map((text, place) => (
              <Row key={place} title={<Words text={text} />} />
            ))}
          </div>
        </Section>
      )}
      <Rounds task={task} />
    </>
  );
}

function Buttons({ task: { id, status }, onChange }: Props) {
  const add = (text: string) =>
    api.POST("/api/tasks/{id}/steer", { ...at(id), body: { text } }).finally(onChange);
  const steer = () =>
    openDialog(
      "Steer the task",
      <DialogForm action="Add" onSubmit={(field) => add(field("text"))}>
        <LongField
          label="What to add to its goal"
          hint="A round that is under way begins again."
          name="text"
          rows={3}
          required
        />
      </DialogForm>,
    );
  const cancel = () =>
    askFirst(
      "Cancel this task?",
      "It stops, and does not run again. Its log stays.",
      "End it",
      () => api.POST("/api/tasks/{id}/cancel", at(id)).finally(onChange),
    );
  const erase = () =>
    askFirst(
      "Delete this task?",
      "It goes for good, with its log. What it has reported stays in the chat.",
      "Delete",
      () => api.DELETE("/api/tasks/{id}", at(id)).then(() => go(LIST, { replace: true })),
    );
  return (
    <div class="buttons">
      <Button onClick={erase}>Delete</Button>
      {(status === "scheduled" || status === "running") && (
        <>
          <Button onClick={cancel}>Cancel task</Button>
          <Button kind="primary" onClick={steer}>
            Steer
          </Button>
        </>
      )}
    </div>
  );
}
