import { Brain, Plus, SearchX } from "lucide-preact";
import { useState } from "preact/hooks";
import { Button } from "../ui/Button";
import { SearchBox } from "../ui/SearchBox";
import { Empty } from "../ui/States";
import { openNew } from "./ItemForm";
import { ItemList } from "./ItemList";
import { countOf, KINDS, type Kind, LISTED } from "./kinds";

type Shelf = Kind | "all" | "retired";

export function Known() {
  const [q, setQuery] = useState("");
  const [chosen, choose] = useState<Shelf>("all");
  const every: [Shelf, string, number][] = [
    ["all", "All", countOf("active")],
    ...LISTED.map((kind): [Shelf, string, number] => [
      kind,
      KINDS[kind][1],
      countOf("active", [kind]),
    ]),
    ["retired", "Retired", countOf("retired")],
  ];
  const shelves = every.filter(([name, , count]) => count || name === "all");
  const shelf = shelves.some(([name]) => name === chosen) ? chosen : "all";
  const kind = shelf === "all" || shelf === "retired" ? undefined : shelf;

  return (
    <div class="stack">
      <div class="toolbar">
        <SearchBox label="Search memory" onSearch={setQuery} />
        <Button kind="primary" icon={Plus} onClick={() => openNew(kind ?? "fact")}>
          Add
        </Button>
      </div>
      {shelves.length > 1 && (
        <fieldset class="chips filters">
          <legend class="unseen">Show</legend>
          {shelves.map(([name, words, count]) => (
            <button
              key={name}
              type="button"
              class="button plain chip"
              aria-pressed={name === shelf}
              onClick={() => choose(name)}
            >
              {words} <span class="muted">{count.toLocaleString()}</span>
            </button>
          ))}
        </fieldset>
      )}
      {shelf === "retired" && (
        <p class="muted">Iriis no longer uses these: they ran out, or no longer held.</p>
      )}
      <ItemList
        key={`${shelf} ${q}`}
        filter={{ q, kind: kind && [kind], state: shelf === "retired" ? "retired" : "active" }}
        empty={q ? <Empty icon={SearchX} title="Nothing matches" /> : <NothingYet />}
      />
    </div>
  );
}

const NothingYet = () => (
  <Empty icon={Brain} title="Nothing remembered yet">
    <p>
      What Iriis learns as you talk appears here. You can also add something yourself, or{" "}
      <a href="#/memory/manage">import your notes</a>.
    </p>
  </Empty>
);
