import { Plus } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { type Resource, useLoading } from "../api/resource";
import { Button } from "../ui/Button";
import { Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";

interface Props<T> {
  title: string;
  note: string;
  from: Resource<T[]>;
  empty: ComponentChildren;
  onAdd: () => void;
  children: (item: T) => ComponentChildren;
}

/** The page of one kind of thing that the owner writes down for the camera. */
export function KitList<T>({ title, note, from, empty, onAdd, children }: Props<T>) {
  useLoading(from);
  const action = (
    <Button kind="primary" icon={Plus} onClick={onAdd}>
      Add
    </Button>
  );
  return (
    <Section title={title} note={note} action={action}>
      <Loaded from={from}>
        {(all) => (all.length ? <div class="card">{all.map(children)}</div> : empty)}
      </Loaded>
    </Section>
  );
}
