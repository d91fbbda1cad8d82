import { Check, CircleHelp, ExternalLink, Hourglass, Minus, X } from "lucide-preact";
import { api, data, type Schemas } from "../api/client";
import { useResource } from "../api/resource";
import { momentOf, seconds } from "../format";
import { Link } from "../markdown/Markdown";
import { Fold, Verbatim } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Spinner } from "../ui/States";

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

const TITLES = new Map([
  ["delegate", "Ask an expert"],
  ["tell_expert", "Tell an expert"],
  ["ask_owner", "Ask you"],
  ["go_ahead", "Your approval"],
]);

/** `mail__send_email` as “Send email (mail)”. */
export function toolTitle(name: string): string {
  const title = TITLES.get(name);
  if (title) return title;
  const [, server, own = name] = /^(.+?)__(.+)$/.exec(name) ?? [];
  const words = own.replace(/[_-]+|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1) + (server ? ` (${server})` : "");
}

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
          <div>
            <p class="label">Arguments</p>
            <Arguments given={action.arguments} />
          </div>
          {action.result && (
            <div>
              <p class="label">Result</p>
              <Verbatim text={action.result} />
            </div>
          )}
        </>
      )}
      <small>{facts.filter(Boolean).join(" · ")}</small>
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
