import { Check, CircleHelp, ExternalLink, Hourglass, Minus, X } from "lucide-preact";
import { api, data, type Schemas } from "../api/client";
import { useResource } from "../api/resource";
import { dotted, momentOf, seconds } from "../format";
import { Link } from "../markdown/Markdown";
import { Fold, Labelled, Verbatim } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Spinner } from "../ui/States";
import { toolTitle } from "./toolTitle";

type Receipt = Schemas["Receipt"];
export type Action = Schemas["LedgerItem"];

const STATUSES = {
  intended: { Icon: Hourglass, tone: "plain", words: "Waiting" },
  started: { Icon: Spinner, tone: "plain", words: "Running" },
  succeeded: { Icon: Check, tone: "good", words: "Succeeded" },
  failed: { Icon: X, tone: "bad", words: "Failed" },
  declined: { Icon: Minus, tone: "plain", words: "Not run" },
  unknown: { Icon: CircleHelp, tone: "warn", words: "Outcome unknown" },
};
const REASONS: Partial<Record<NonNullable<Receipt["reason"]>, string>> = {
  owner: "Declined",
  expired: "Expired",
  blocked: "Blocked",
  repeat: "Already done",
};
// The call itself never runs. Its question in the chat has a receipt of its own.
const PROPOSED = { Icon: Hourglass, tone: "warn", words: "Held for your approval" };

export function Receipts({ receipts }: { receipts: Receipt[] }) {
  if (!receipts.length) return null;
  return (
    <ul class="receipts" aria-label="Receipts">
      {receipts.map((receipt) => (
        <li key={receipt.id}>
          <Fold summary={<ReceiptLine receipt={receipt} />}>
            <FetchedDetails key={receipt.status} id={receipt.id} />
          </Fold>
        </li>
      ))}
    </ul>
  );
}

export function ReceiptLine({ receipt: { tool, status, reason } }: { receipt: Receipt }) {
  const { Icon, tone, words } = reason === "proposed" ? PROPOSED : STATUSES[status];
  return (
    <>
      <span class={`mark ${tone}`}>
        <Icon aria-hidden />
      </span>
      <span class="receipt-tool">{toolTitle(tool)}</span>
      <span class="muted">{(reason && REASONS[reason]) ?? words}</span>
    </>
  );
}

function FetchedDetails({ id }: { id: string }) {
  const action = useResource(() =>
    data(api.GET("/api/actions/{id}", { params: { path: { id } } })),
  );
  return (
    <Loaded from={action}>
      {(loaded) => (
        <div class="stack">
          <ActionDetails action={loaded} />
          <div class="links">
            <TemporalLink action={loaded} />
          </div>
        </div>
      )}
    </Loaded>
  );
}

export function ActionDetails({ action }: { action: Action }) {
  const facts = [
    action.tool,
    momentOf(action.created),
    action.seconds != null && seconds(action.seconds),
    action.confirmed && "you approved it",
    action.reason === "allowed" && "always allowed",
  ];
  return (
    <div class="stack">
      {action.erased ? (
        <p class="muted">Its arguments and result were deleted with a message.</p>
      ) : (
        <>
          <Labelled label="Arguments">
            <Arguments given={action.arguments} />
          </Labelled>
          {action.result && (
            <Labelled label="Result">
              <Verbatim text={action.result} />
            </Labelled>
          )}
        </>
      )}
      <small>{dotted(facts)}</small>
    </div>
  );
}

export function Arguments({ given }: { given: Record<string, unknown> }) {
  const lines = Object.entries(given).map(
    ([name, value]) => `${name}: ${JSON.stringify(value, null, 2)}`,
  );
  return lines.length ? <Verbatim text={lines.join("\n")} /> : <p class="muted">None</p>;
}

export function TemporalLink({ action }: { action: Action }) {
  if (!action.temporal_url) return null;
  return (
    <Link href={action.temporal_url}>
      Turn in Temporal <ExternalLink aria-hidden />
    </Link>
  );
}
