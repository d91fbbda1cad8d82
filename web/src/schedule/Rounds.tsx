import { Receipts } from "../activity/Receipts";
import { api, data, type Schemas } from "../api/client";
import { usePages } from "../api/resource";
import { counted } from "../format";
import { Markdown } from "../markdown/Markdown";
import { Fold, Row, Section } from "../ui/Layout";
import { LoadedList } from "../ui/Loaded";
import { Badge, type Tone } from "../ui/States";
import type { Task } from "./TaskFacts";
import { ownerTime, zoneNote } from "./times";

type Round = Schemas["Round"];

const OUTCOMES: Record<NonNullable<Round["outcome"]> | "open", [string, Tone]> = {
  open: ["Working", "warn"],
  continued: ["More to do", "plain"],
  reported: ["Reported", "good"],
  unchanged: ["No change", "plain"],
  noted: ["Kept as notes", "plain"],
  retried: ["Went wrong", "warn"],
  failed: ["Failed", "bad"],
  stopped: ["Stopped", "plain"],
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
  const [words, tone] = OUTCOMES[outcome ?? "open"];
  const done = receipts.length ? ` · ${counted(receipts.length, "receipt")}` : "";
  return (
    <Row title={`Round ${number}`} note={ownerTime(started) + done}>
      <Badge tone={tone}>{words}</Badge>
    </Row>
  );
}
