import { askFirst, DialogForm, openDialog } from "../ui/dialogs";
import { type Fields, LongField, Select } from "../ui/Form";
import { add, edit, erase } from "./items";
import { type Item, KINDS, type Kind, LISTED } from "./kinds";

const LONGEST_ITEM = 2000;
const OWN_PERSONA = "Once you have edited it, Iriis no longer revises it at night.";

export const openNew = (kind: Kind) =>
  openDialog(kind === "persona" ? "Persona" : "Add to memory", <ItemForm kind={kind} />);

export const openEdit = (item: Item) =>
  openDialog(item.kind === "persona" ? "Persona" : "Edit", <ItemForm {...item} />);

export function askToDelete({ id, state }: Item) {
  const text =
    state === "replaced"
      ? "This earlier version is deleted for good."
      : "It is deleted for good, with its earlier versions and whatever Iriis concluded from it.";
  askFirst("Delete from memory?", text, "Delete", () => erase(id));
}

function ItemForm({ id, text, kind }: { id?: number; text?: string; kind: Kind }) {
  async function save(field: Fields) {
    const chosen = (field("kind") || kind) as Kind;
    await (id === undefined ? add(field("text"), chosen) : edit(id, field("text"), chosen));
  }
  const isPersona = kind === "persona";
  return (
    <DialogForm action="Save" onSubmit={save}>
      <LongField
        label={isPersona ? "Who Iriis is, and how it speaks" : "What to remember"}
        hint={isPersona ? OWN_PERSONA : undefined}
        name="text"
        rows={isPersona ? 9 : 4}
        defaultValue={text}
        maxLength={LONGEST_ITEM}
        required
      />
      {LISTED.some((each) => each === kind) && (
        <Select
          label="Kind"
          name="kind"
          initial={kind}
          options={LISTED.map((each) => [each, KINDS[each][0]])}
        />
      )}
    </DialogForm>
  );
}
