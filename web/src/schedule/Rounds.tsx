import { Receipts } from "../activity/Receipts";
import { api, data, type Schemas } from "../api/client";
import { usePages } from "../api/resource";
import { counted } from "../format";
import { Markdown } from "../markdown/Markdown";
import { Fold, Row, Section } from "../ui/Layout";
import { LoadedList } from "../ui/Loaded";
import type { Status } from "../ui/States";
import { StatusBadge } from "../ui/States";
import type { Task } from "./TaskFacts";
import { ownerTime, zoneNote } from "./times";

type Round = Schemas["Round"];

const OUTCOMES: Record<NonNullable<Round["outcome"]> | "open", Status> = {
  open: ["warn", "Working"],
  continued: ["plain", "More to do"],
  reported: ["good", "Reported"],
  unchanged: ["plain", "No change"],
  noted: ["plain", "Kept as notes"],
  retried: ["warn", "Went wrong"],
  failed: ["bad", "Failed"],
  stopped: ["plain", "Stopped"],
};

export function Rounds({ task: { id } }: { task: Task }) {
  const rounds = usePages(
    (query) => data(api.GET("/api/tasks/{id}/rounds", { params: { path: { id }, query } })),
    2000,
  );
  return (
    <Section title="Log" note={`Every round, the silent ones too. ${zoneNote() ?? ""}`}>
      <LoadedList from={rounds} empty={<p class="card padded muted">No round has run.</p>}>
        {(items) => (
          <div class="card">
            {items.map((round) => (
              <Fold key={round.turn} summary={<Summary round={round} />}>
                <div class="stack">
                  {round.report ? (
                    <Markdown text={round.report} />
                  ) : (
                    <p class="muted">{round.ended ? "It wrote nothing." : "No notes yet."}</p>
                  )}
                  <Receipts receipts={round.receipts} />
                </div>
              </Fold>
            ))}
          </div>
        )}
      </LoadedList>
    </Section>
  );
}

function Summary({ round: { number, started, outcome, receipts } }: { round: Round }) {
  const done = receipts.length ? ` · ${counted(receipts.length, "receipt")}` : "";
  return (
    <Row title={`Round ${number}`} note={ownerTime(started) + done}>
      <StatusBadge of={OUTCOMES[outcome ?? "open"]} />
    </Row>
  );
}
