import { ReceiptText } from "lucide-preact";
import { api, data } from "../api/client";
import { usePages } from "../api/resource";
import { momentOf } from "../format";
import { chatLink } from "../shell/route";
import { Fold } from "../ui/Layout";
import { LoadedList } from "../ui/Loaded";
import { Empty } from "../ui/States";
import { type Action, ActionDetails, ReceiptLine, TemporalLink } from "./Receipts";

export function Ledger() {
  const actions = usePages((query) => data(api.GET("/api/actions", { params: { query } })), 5000);
  const empty = (
    <Empty icon={ReceiptText} title="Nothing done yet">
      <p>Each tool call is written here before it runs, and cannot be edited afterwards.</p>
    </Empty>
  );
  return (
    <LoadedList from={actions} empty={empty}>
      {(items) => byTurn(items).map(([turn, calls]) => <Turn key={turn} calls={calls} />)}
    </LoadedList>
  );
}

/** The newest turn first, and its calls in the order that they were made. */
function byTurn(actions: Action[]): [string, Action[]][] {
  const turns = new Map<string, Action[]>();
  for (const action of actions) turns.set(action.turn, [action, ...(turns.get(action.turn) ?? [])]);
  return [...turns];
}

function Turn({ calls }: { calls: Action[] }) {
  const [first] = calls;
  if (!first) return null;
  return (
    <div class="section">
      <div class="section-title">
        <h2>{momentOf(first.created)}</h2>
        <div class="links">
          {first.conversation && <a href={chatLink(first.conversation)}>Conversation</a>}
          <TemporalLink action={first} />
        </div>
      </div>
      <div class="card">
        {calls.map((action) => (
          <Fold key={action.id} summary={<ReceiptLine receipt={action} />}>
            <ActionDetails action={action} />
          </Fold>
        ))}
      </div>
    </div>
  );
}
