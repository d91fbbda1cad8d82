import { Button } from "../ui/Button";
import { DialogForm, openDialog } from "../ui/dialogs";
import { Field, type Fields } from "../ui/Form";
import { Row, Section } from "../ui/Layout";
import { changeAutonomy, type State } from "./state";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short", timeZone: "UTC" });
const minuteOf = (time: string) => time.slice(0, 5);
const shown = (time: string) => clock.format(new Date(`2000-01-01T${minuteOf(time)}Z`));

export function Limits({ state }: { state: State }) {
  const { rest_from: from, rest_until: until } = state;
  const change = () => openDialog("Limits", <LimitsForm state={state} />);
  return (
    <Section
      title="Limits"
      note="The budgets begin anew at midnight."
      action={<Button onClick={change}>Change</Button>}
    >
      <div class="card">
        <Row
          title="Rest hours"
          note={from === until ? "None" : `${shown(from)} to ${shown(until)}`}
        />
        <Budget label="Tokens" used={state.tokens} most={state.daily_tokens} />
        <Budget
          label="Messages and calls to you"
          used={state.reach_outs}
          most={state.daily_reach_outs}
        />
        <Budget label="Spells of work" used={state.sessions} most={state.daily_sessions} />
      </div>
    </Section>
  );
}

function Budget({ label, used, most }: { label: string; used: number; most: number }) {
  return (
    <div class="row">
      <div class="progress">
        <span>{label}</span>
        <span class="muted">
          {used.toLocaleString()} of {most.toLocaleString()}
        </span>
        <progress aria-label={`${label}, used today`} value={used} max={most || 1} />
      </div>
    </div>
  );
}

function LimitsForm({ state }: { state: State }) {
  const save = (field: Fields) =>
    changeAutonomy({
      rest_from: field("from"),
      rest_until: field("until"),
      daily_tokens: Number(field("tokens")),
      daily_reach_outs: Number(field("contacts")),
    });
  return (
    <DialogForm action="Save" onSubmit={save}>
      <div class="side-by-side">
        <Field
          label="Rest from"
          name="from"
          type="time"
          defaultValue={minuteOf(state.rest_from)}
          required
        />
        <Field
          label="Rest until"
          name="until"
          type="time"
          defaultValue={minuteOf(state.rest_until)}
          required
        />
        <small>Your own reminders and calls still come. Equal times mean no rest.</small>
      </div>
      <Field
        label="Tokens a day"
        name="tokens"
        type="number"
        min={0}
        max={100_000_000}
        defaultValue={String(state.daily_tokens)}
        hint="What its thinking and its own work may take from your model."
        required
      />
      <Field
        label="Messages and calls a day"
        name="contacts"
        type="number"
        min={0}
        max={20}
        defaultValue={String(state.daily_reach_outs)}
        hint="One emergency call may come on top. With 0, nothing comes."
        required
      />
    </DialogForm>
  );
}
