import { Plus } from "lucide-preact";
import { momentOf } from "../format";
import { Button } from "../ui/Button";
import { Fold, Row, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Badge } from "../ui/States";
import { Words } from "../ui/Words";
import { askToDelete, openEdit, openNew } from "./ItemForm";
import { History, ItemList } from "./ItemList";
import { erase, useItems } from "./items";
import type { Item } from "./kinds";

export function Self() {
  const persona = useItems({ kind: ["persona"] });
  const mood = useItems({ kind: ["mood"] });
  const addGoal = (
    <Button icon={Plus} label="Add a goal" onClick={() => openNew("goal")}>
      Add
    </Button>
  );
  return (
    <>
      <Section title="Persona" note="Who Iriis is, and how it speaks.">
        <Loaded from={persona}>{({ items }) => <Persona item={items[0]} />}</Loaded>
      </Section>
      <Section title="Mood" note="It colours the tone of replies, and fades in eight hours.">
        <Loaded from={mood}>{({ items }) => <Mood item={items[0]} />}</Loaded>
      </Section>
      <Section title="Goals" note="What Iriis is working towards." action={addGoal}>
        <ItemList
          filter={{ kind: ["goal", "growth"] }}
          empty={<p class="card row muted">None yet.</p>}
        />
      </Section>
    </>
  );
}

function Persona({ item }: { item?: Item }) {
  if (!item) {
    return (
      <div class="card">
        <Row title="None yet" note="Iriis writes its own while learning is on.">
          <Button onClick={() => openNew("persona")}>Write one</Button>
        </Row>
      </div>
    );
  }
  return (
    <div class="card padded stack">
      <Words text={item.text} />
      <p class="muted">
        {item.source === "owner"
          ? "You edited this, so Iriis no longer revises it at night."
          : "Iriis revises this a little at night, until you edit it."}
      </p>
      <Fold key={item.id} class="inline" summary="History">
        <History item={item} />
      </Fold>
      <div class="buttons">
        <Button label="Delete the persona" onClick={() => askToDelete(item)}>
          Delete
        </Button>
        <Button label="Edit the persona" onClick={() => openEdit(item)}>
          Edit
        </Button>
      </div>
    </div>
  );
}

function Mood({ item }: { item?: Item }) {
  if (!item) return <p class="card row muted">No particular mood.</p>;
  const valence = item.valence ?? 0;
  return (
    <div class="card">
      <Row title={<Words text={item.text} />} note={momentOf(item.created)}>
        {valence > 0.2 && <Badge tone="good">Bright</Badge>}
        {valence < -0.2 && <Badge tone="warn">Low</Badge>}
        <Button label="Clear the mood" onClick={() => erase(item.id)}>
          Clear
        </Button>
      </Row>
    </div>
  );
}
