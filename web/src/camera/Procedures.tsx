import { useSignal } from "@preact/signals";
import { ArrowUp, ListChecks, Plus, Trash2 } from "lucide-preact";
import { api } from "../api/client";
import { useLoading } from "../api/resource";
import { counted } from "../format";
import { newId } from "../storage";
import { Button } from "../ui/Button";
import { askFirst, DialogForm, openDialog } from "../ui/dialogs";
import { Field, type Fields, LongField, Select } from "../ui/Form";
import { Fold, Row } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Empty } from "../ui/States";
import { Words } from "../ui/Words";
import { KitList } from "./KitList";
import { instrumentOptions, instruments, type Procedure, procedures } from "./kit";

const MOST_STEPS = 100;

export function Procedures() {
  useLoading(instruments);
  const empty = (
    <Empty icon={ListChecks} title="No procedures yet">
      <p>Write down the steps of a job. Iriis checks each, and makes a report.</p>
    </Empty>
  );
  return (
    <KitList
      title="Procedures"
      note="Start one from the camera’s options."
      from={procedures}
      empty={empty}
      onAdd={() => edit()}
    >
      {(each) => <Entry key={each.id} procedure={each} />}
    </KitList>
  );
}

function Entry({ procedure }: { procedure: Procedure }) {
  const { id, title, steps } = procedure;
  const nameOf = (id?: string | null) =>
    instruments.value.value?.find((each) => each.id === id)?.name;
  const erase = () =>
    askFirst("Delete this procedure?", "Its past runs are kept.", "Delete", () =>
      api.DELETE("/api/procedures/{id}", { params: { path: { id } } }).finally(procedures.load),
    );
  return (
    <Fold summary={<Row title={<bdi>{title}</bdi>} note={counted(steps.length, "step")} />}>
      <div class="stack">
        <ol class="steps">
          {steps.map(({ instruction, criteria, instrument }, place) => (
            <li key={place}>
              <Words text={instruction} />
              {criteria && <p class="muted">Done when: {criteria}</p>}
              {nameOf(instrument) && <p class="muted">Reads: {nameOf(instrument)}</p>}
            </li>
          ))}
        </ol>
        <div class="buttons">
          <Button onClick={erase}>Delete</Button>
          <Button onClick={() => edit(procedure)}>Edit</Button>
        </div>
      </div>
    </Fold>
  );
}

function edit(old?: Procedure) {
  openDialog(old ? "Edit the procedure" : "Add a procedure", <ProcedureForm old={old} />);
}

/** Its fields hold what is typed. `key` finds them again when steps have moved. */
type Draft = Partial<Procedure["steps"][number]> & { key: string };

function ProcedureForm({ old }: { old?: Procedure }) {
  const drafts = useSignal<Draft[]>(
    (old?.steps ?? [{}]).map((step) => ({ ...step, key: newId() })),
  );
  const all = drafts.value;

  async function save(field: Fields) {
    const steps = all.map(({ key }) => ({
      instruction: field(`instruction-${key}`),
      criteria: field(`criteria-${key}`),
      instrument: field(`instrument-${key}`) || null,
    }));
    const body = { title: field("title"), steps };
    if (old) await api.PUT("/api/procedures/{id}", { params: { path: { id: old.id } }, body });
    else await api.POST("/api/procedures", { body });
    await procedures.load();
  }

  return (
    <Loaded from={instruments}>
      {(known) => (
        <DialogForm action="Save" onSubmit={save}>
          <Field
            label="Title"
            name="title"
            dir="auto"
            maxLength={200}
            defaultValue={old?.title}
            required
          />
          {all.map((draft, place) => {
            const { key, instruction, criteria, instrument } = draft;
            const others = all.toSpliced(place, 1);
            return (
              <fieldset key={key} class="stack step-fields">
                <legend>Step {place + 1}</legend>
                <LongField
                  label="What to do"
                  name={`instruction-${key}`}
                  rows={2}
                  maxLength={1000}
                  defaultValue={instruction}
                  required
                />
                <Field
                  label="Done when"
                  name={`criteria-${key}`}
                  dir="auto"
                  placeholder="What the camera should see"
                  maxLength={500}
                  defaultValue={criteria}
                />
                {known.length > 0 && (
                  <Select
                    label="Instrument"
                    name={`instrument-${key}`}
                    initial={known.find(({ id }) => id === instrument)?.id ?? ""}
                    options={instrumentOptions()}
                  />
                )}
                {others.length > 0 && (
                  <div class="buttons">
                    {place > 0 && (
                      <Button
                        icon={ArrowUp}
                        label="Move up"
                        onClick={() => (drafts.value = others.toSpliced(place - 1, 0, draft))}
                      />
                    )}
                    <Button icon={Trash2} label="Remove" onClick={() => (drafts.value = others)} />
                  </div>
                )}
              </fieldset>
            );
          })}
          <Button
            icon={Plus}
            disabled={all.length >= MOST_STEPS}
            onClick={() => (drafts.value = [...all, { key: newId() }])}
          >
            Add a step
          </Button>
        </DialogForm>
      )}
    </Loaded>
  );
}
