import { api } from "../api/client";
import { DialogForm } from "../ui/dialogs";
import { Field, type Fields } from "../ui/Form";
import { KINDS, type Kind } from "./kinds";
import { timesOf, WhenFields } from "./WhenFields";

export function CallForm({ kind, onSaved }: { kind: Kind; onSaved: () => Promise<unknown> }) {
  const { path, about } = KINDS[kind];
  async function save(field: Fields) {
    const body = { reason: field("reason"), conversation: "main", ...timesOf(field) };
    await api.POST(path, { body });
    await onSaved();
  }
  return (
    <DialogForm action="Save" onSubmit={save}>
      <Field label={about} name="reason" dir="auto" required />
      <WhenFields hint="Use plain words, such as “in 20 minutes” or “Friday at 6pm”." />
    </DialogForm>
  );
}
