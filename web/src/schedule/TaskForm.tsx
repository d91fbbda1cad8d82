import { useState } from "preact/hooks";
import { api, data } from "../api/client";
import { go } from "../shell/route";
import { DialogForm } from "../ui/dialogs";
import { type Fields, LongField } from "../ui/Form";
import { Row } from "../ui/Layout";
import { Switch } from "../ui/Switch";
import { taskLink } from "./TaskFacts";
import { timesOf, WhenFields } from "./WhenFields";

const LONGEST_TITLE = 60;

/** The goal's first line, cut at a word. */
function titleOf(goal: string): string {
  const letters = [...(goal.split("\n")[0] ?? "").trim()];
  const start = letters.slice(0, LONGEST_TITLE).join("");
  return letters.length > LONGEST_TITLE ? `${start.replace(/\s+\S*$/, "")}…` : start;
}

export function TaskForm() {
  const [repeats, setRepeats] = useState(false);
  const [wanted, setWanted] = useState(false);
  const watch = repeats && wanted;

  async function save(field: Fields) {
    const goal = field("goal");
    const body = { title: titleOf(goal), goal, watch, conversation: "main", ...timesOf(field) };
    go(taskLink((await data(api.POST("/api/tasks", { body }))).id));
  }
  return (
    <DialogForm action="Start" onSubmit={save}>
      <LongField label="Goal" name="goal" rows={3} required />
      <WhenFields hint="With no time, it begins at once." onRepeats={setRepeats} />
      <div class="flush">
        <Row title="Only report changes" note="For a task that repeats.">
          <Switch
            label="Only report changes"
            on={watch}
            disabled={!repeats}
            onChange={async (on) => setWanted(on)}
          />
        </Row>
      </div>
    </DialogForm>
  );
}
