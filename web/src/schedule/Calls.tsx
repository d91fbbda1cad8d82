import { Trash2 } from "lucide-preact";
import { api, data } from "../api/client";
import { usePages } from "../api/resource";
import { answer, type Call, stateOf } from "../calls/calls";
import { Button } from "../ui/Button";
import { askFirst } from "../ui/dialogs";
import { Facts, Row } from "../ui/Layout";
import { Badge, Empty, StatusBadge } from "../ui/States";
import { Words } from "../ui/Words";
import { Agenda } from "./Agenda";
import { CallForm } from "./CallForm";
import { KINDS, type Kind } from "./kinds";
import { ownerTime } from "./times";

const OPEN: Call["status"][] = ["scheduled", "ringing"];
const PAST: Call["status"][] = ["answered", "declined", "missed", "cancelled", "delivered"];
const SOURCES = { owner: "", task: "set by a task", autonomy: "Iriis’s own idea" };

export const Reminders = () => <Timetable kind="reminder" />;
export const Calls = () => <Timetable kind="call" />;

const useCalls = (kind: Kind, status: Call["status"][]) =>
  usePages(
    (page) => data(api.GET(KINDS[kind].path, { params: { query: { ...page, status } } })),
    3000,
  );

function Timetable({ kind }: { kind: Kind }) {
  const [open, past] = [useCalls(kind, OPEN), useCalls(kind, PAST)];
  const reload = () => Promise.all([open.load(), past.load()]);
  const empty = (
    <Empty icon={KINDS[kind].icon} title={`No ${kind}s to come`}>
      <p>{KINDS[kind].explained}</p>
    </Empty>
  );
  const form = <CallForm kind={kind} onSaved={reload} />;
  return (
    <Agenda noun={kind} title="To come" open={open} past={past} empty={empty} form={form}>
      {(call) => <CallRow key={call.id} call={call} onChange={reload} />}
    </Agenda>
  );
}

function CallRow({ call, onChange }: { call: Call; onChange: () => Promise<unknown> }) {
  const { id, kind, reason, status, repeats } = call;
  const { path } = KINDS[kind];
  const at = { params: { path: { id } } };
  const cancel = () => api.POST(`${path}/{id}/cancel`, at).finally(onChange);
  const stopRepeating = () =>
    askFirst(`Cancel this ${kind}?`, `It repeats ${repeats}. That ends too.`, "End it", cancel);
  const erase = () =>
    askFirst(
      `Delete this ${kind}?`,
      repeats ? "It goes for good, with all its repeats, past and to come." : "It goes for good.",
      "Delete",
      () => api.DELETE(`${path}/{id}`, at).finally(onChange),
    );

  const facts = [ownerTime(call.at), repeats, call.again && "second ring", SOURCES[call.source]];
  const note = (
    <Facts of={facts}>
      {status !== "scheduled" && <StatusBadge of={stateOf(call)} />}
      {call.late && <Badge tone="warn">Late</Badge>}
    </Facts>
  );
  return (
    <Row title={<Words text={reason} />} note={note}>
      <div class="buttons">
        {OPEN.includes(status) && (
          <Button label={`Cancel: ${reason}`} onClick={repeats ? stopRepeating : cancel}>
            Cancel
          </Button>
        )}
        {status === "missed" && !call.answered && (
          <Button label={`Call back: ${reason}`} onClick={() => answer(id)}>
            Call back
          </Button>
        )}
        <Button icon={Trash2} label={`Delete: ${reason}`} onClick={erase} />
      </div>
    </Row>
  );
}
