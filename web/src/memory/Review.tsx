import { ShieldCheck } from "lucide-preact";
import { Button } from "../ui/Button";
import { Section } from "../ui/Layout";
import { LoadedList } from "../ui/Loaded";
import { Badge, Empty } from "../ui/States";
import { Words } from "../ui/Words";
import { History } from "./ItemList";
import { accept, erase, useItems } from "./items";
import { KINDS } from "./kinds";

const NOTE = "Others wrote what these came from. Iriis uses none of them until you accept it.";

export function Review() {
  const empty = (
    <Empty icon={ShieldCheck} title="Nothing to review">
      <p>What Iriis picks up from a web page, an email or another tool waits here for you.</p>
    </Empty>
  );
  return (
    <LoadedList from={useItems({ state: "review" })} empty={empty}>
      {(items) => (
        <Section title="From outside" note={NOTE}>
          {items.map((item) => (
            <article key={item.id} class="card padded stack" aria-label={item.text}>
              <Badge>{KINDS[item.kind][0]}</Badge>
              <Words text={item.text} />
              <History item={item} />
              <div class="buttons">
                <Button onClick={() => erase(item.id)}>Delete</Button>
                <Button kind="primary" onClick={() => accept(item.id)}>
                  Accept
                </Button>
              </div>
            </article>
          ))}
        </Section>
      )}
    </LoadedList>
  );
}
