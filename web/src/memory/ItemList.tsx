import type { ComponentChildren } from "preact";
import { dateOf } from "../format";
import { Button } from "../ui/Button";
import { Fold, Labelled, Row } from "../ui/Layout";
import { Loaded, LoadedList } from "../ui/Loaded";
import { Words } from "../ui/Words";
import { askToDelete, openEdit } from "./ItemForm";
import { accept, type Filter, useDetail, useItems } from "./items";
import { type Item, KINDS, ORIGINS } from "./kinds";
import { Sources } from "./Sources";

export function ItemList({ filter, empty }: { filter: Filter; empty: ComponentChildren }) {
  return (
    <LoadedList from={useItems(filter)} empty={empty}>
      {(items) => (
        <div class="card">
          {items.map((item) => (
            <Fold key={item.id} summary={<ItemRow item={item} />}>
              <div class="stack">
                <History item={item} />
                <ItemButtons item={item} />
              </div>
            </Fold>
          ))}
        </div>
      )}
    </LoadedList>
  );
}

function ItemRow({ item }: { item: Item }) {
  const note = `${KINDS[item.kind][0]} · ${ORIGINS[item.source]} · ${dateOf(item.created)}`;
  return <Row title={<Words text={item.text} />} note={note} />;
}

function ItemButtons({ item }: { item: Item }) {
  return (
    <div class="buttons">
      <Button onClick={() => askToDelete(item)}>Delete</Button>
      {item.state === "retired" ? (
        <Button onClick={() => accept(item.id)}>Restore</Button>
      ) : (
        <Button onClick={() => openEdit(item)}>Edit</Button>
      )}
    </div>
  );
}

/** Where an item came from, and what it said before. */
export function History({ item }: { item: Item }) {
  return (
    <Loaded from={useDetail(item.id)}>
      {({ sources, versions }) => {
        const others = versions.filter((each) => each.id !== item.id);
        return (
          <div class="stack">
            <Sources sources={sources} />
            {others.length > 0 && (
              <Labelled label="Earlier versions">
                {others.map((each) => (
                  <Version key={each.id} item={each} />
                ))}
              </Labelled>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

function Version({ item }: { item: Item }) {
  return (
    <div class="version">
      <Row title={<Words text={item.text} />} note={dateOf(item.created)}>
        <Button onClick={() => accept(item.id)}>Use this</Button>
      </Row>
    </div>
  );
}
