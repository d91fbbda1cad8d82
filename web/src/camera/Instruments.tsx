import { Gauge, Pencil, Trash2 } from "lucide-preact";
import { api } from "../api/client";
import { dotted } from "../format";
import { Button } from "../ui/Button";
import { askFirst, DialogForm, openDialog } from "../ui/dialogs";
import { Field, type Fields } from "../ui/Form";
import { Row } from "../ui/Layout";
import { Empty } from "../ui/States";
import { KitList } from "./KitList";
import { type Instrument, instruments } from "./kit";
import { amountOf } from "./messages";

export function Instruments() {
  const empty = (
    <Empty icon={Gauge} title="No instruments yet">
      <p>With a dial’s scale and its safe range, Iriis can warn you of a bad reading.</p>
    </Empty>
  );
  return (
    <KitList
      title="Instruments"
      note="The gauges and displays that you read."
      from={instruments}
      empty={empty}
      onAdd={() => edit()}
    >
      {(each) => (
        <Row key={each.id} title={<bdi>{each.name}</bdi>} note={factsOf(each)}>
          <Button icon={Pencil} label={`Edit ${each.name}`} onClick={() => edit(each)} />
          <Button icon={Trash2} label={`Delete ${each.name}`} onClick={() => erase(each)} />
        </Row>
      )}
    </KitList>
  );
}

function factsOf({ unit = "", minimum, maximum, low, high }: Instrument): string {
  const bound = (word: string, value?: number | null) =>
    value == null ? "" : ` ${word} ${amountOf({ value, unit })}`;
  const scale = bound("from", minimum) + bound("to", maximum);
  const range = bound("from", low) + bound(low == null ? "up to" : "to", high);
  return dotted([scale && `Scale${scale}`, range && `Safe${range}`]) || unit;
}

function edit(old?: Instrument) {
  async function save(field: Fields) {
    const number = (name: string) => (field(name) ? Number(field(name)) : null);
    const body = {
      name: field("name"),
      unit: field("unit"),
      minimum: number("minimum"),
      maximum: number("maximum"),
      low: number("low"),
      high: number("high"),
    };
    if (old) await api.PUT("/api/instruments/{id}", { params: { path: { id: old.id } }, body });
    else await api.POST("/api/instruments", { body });
    await instruments.load();
  }
  const limit = (label: string, name: "minimum" | "maximum" | "low" | "high") => (
    <Field
      label={label}
      name={name}
      type="number"
      step="any"
      defaultValue={`${old?.[name] ?? ""}`}
    />
  );
  openDialog(
    old ? "Edit the instrument" : "Add an instrument",
    <DialogForm action="Save" onSubmit={save}>
      <Field
        label="Name"
        name="name"
        dir="auto"
        maxLength={200}
        defaultValue={old?.name}
        required
      />
      <Field
        label="Unit"
        name="unit"
        maxLength={30}
        defaultValue={old?.unit}
        autocapitalize="off"
      />
      <div class="side-by-side">
        {limit("Scale minimum", "minimum")}
        {limit("Scale maximum", "maximum")}
        {limit("Low limit", "low")}
        {limit("High limit", "high")}
      </div>
      <small>
        Without a scale, a dial is read by its printed numbers. A reading beyond a limit raises an
        alert.
      </small>
    </DialogForm>,
  );
}

function erase({ id }: Instrument) {
  askFirst("Delete this instrument?", "Its readings are kept.", "Delete", () =>
    api.DELETE("/api/instruments/{id}", { params: { path: { id } } }).finally(instruments.load),
  );
}
