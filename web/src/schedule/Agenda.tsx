import { Plus } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { PagedResource } from "../api/resource";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/dialogs";
import { Section } from "../ui/Layout";
import { LoadedList } from "../ui/Loaded";
import { zoneNote } from "./times";

interface Props<T> {
  /** What one of them is called, as in “New task”. */
  noun: string;
  /** The heading of those that are open. */
  title: string;
  open: PagedResource<T>;
  past: PagedResource<T>;
  empty: ComponentChildren;
  form: ComponentChildren;
  children: (item: T) => ComponentChildren;
}

/** A page of Schedule: what is open, a way to add to it, and what is past. */
export function Agenda<T>({ noun, title, open, past, empty, form, children }: Props<T>) {
  const list = (items: T[]) => <div class="card">{items.map(children)}</div>;
  const action = (
    <Button kind="primary" icon={Plus} onClick={() => openDialog(`New ${noun}`, form)}>
      New {noun}
    </Button>
  );
  return (
    <>
      <Section title={title} note={zoneNote()} action={action}>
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
