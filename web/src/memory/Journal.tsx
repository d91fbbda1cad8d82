import { NotebookText } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, data, type Schemas } from "../api/client";
import { usePages, useResource } from "../api/resource";
import { counted } from "../format";
import { Markdown } from "../markdown/Markdown";
import { setup } from "../setup/setup";
import { chatLink } from "../shell/route";
import { Fold, Labelled, Row } from "../ui/Layout";
import { Loaded, LoadedList } from "../ui/Loaded";
import { SearchBox } from "../ui/SearchBox";
import { Empty, Notice } from "../ui/States";
import { Words } from "../ui/Words";
import { PastMessages } from "./PastMessages";

// Days and times come in the owner's zone, which may not be this device's. They are shown as given.
const longDay = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeZone: "UTC" });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short", timeZone: "UTC" });
const minuteOf = (at: string) => clock.format(new Date(`${at.slice(0, 16)}Z`));

export function Journal() {
  const [q, setQuery] = useState("");
  return (
    <div class="stack">
      <SearchBox label="Search past messages" onSearch={setQuery} />
      {q ? <PastMessages key={q} q={q} /> : <Days />}
    </div>
  );
}

function Days() {
  const days = usePages((query) => data(api.GET("/api/journal", { params: { query } })));
  const empty = (
    <Empty icon={NotebookText} title="Nothing in the journal yet">
      <p>Each time you talk, Iriis keeps what was said and sums it up afterwards.</p>
    </Empty>
  );
  return (
    <>
      {setup.value.value?.journal.on === false && (
        <Notice action={<a href="#/memory/manage">Change</a>}>
          The journal is off, so nothing new is written here.
        </Notice>
      )}
      <LoadedList from={days} empty={empty}>
        {(items) => (
          <div class="card">
            {items.map(({ day, sittings }, place) => (
              <Fold
                key={day}
                startsOpen={place === 0}
                summary={
                  <Row title={longDay.format(new Date(day))} note={counted(sittings, "sitting")} />
                }
              >
                <Day day={day} />
              </Fold>
            ))}
          </div>
        )}
      </LoadedList>
    </>
  );
}

function Day({ day }: { day: string }) {
  const page = useResource(() =>
    data(api.GET("/api/journal/{day}", { params: { path: { day } } })),
  );
  return (
    <Loaded from={page}>
      {({ sittings }) => sittings.map((each) => <Sitting key={each.number} {...each} />)}
    </Loaded>
  );
}

function Sitting({ started, ended, digest, lines, ...sitting }: Schemas["JournalSitting"]) {
  return (
    <div class="sitting">
      <p class="muted">
        Sitting {sitting.number} · {minuteOf(started)}
        {ended ? `–${minuteOf(ended)}` : ", still open"}
      </p>
      <h2 dir="auto">
        <a href={chatLink(sitting.conversation)}>{sitting.title}</a>
      </h2>
      {digest && <Words text={digest} />}
      <Fold class="inline" summary={counted(lines.length, "message")}>
        <div class="stack">
          {lines.map(({ role, text }, place) => (
            <Labelled key={place} label={role === "user" ? "You" : "Iriis"}>
              {role === "user" ? <Words text={text} /> : <Markdown text={text} />}
            </Labelled>
          ))}
        </div>
      </Fold>
    </div>
  );
}
