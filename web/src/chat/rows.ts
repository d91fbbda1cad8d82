import { dayOf, timeOf } from "../format";
import type { Conversation, Message } from "./conversation";
import type { LiveTurn } from "./liveTurn";
import type { Outgoing } from "./outbox";

/** A row keeps its key from when it is typed or begun until it is saved, so nothing flickers. */
export type Row = { key: string } & (
  | { kind: "day"; label: string }
  | { kind: "time"; label: string }
  | { kind: "user"; saved?: Message; text: string; files?: Message["files"]; unsent?: Outgoing }
  | { kind: "assistant"; saved?: Message; live?: LiveTurn }
);

export function rowsOf(conversation: Conversation): Row[] {
  const messages = conversation.messages.value ?? [];
  const rows = new Map<string, Row>();
  let day = "";
  let last: Row | undefined;

  function add(row: Row, created?: string) {
    if (rows.has(row.key)) return;
    if (created && dayOf(created) !== day) {
      day = dayOf(created);
      rows.set(`day ${row.key}`, { key: `day ${row.key}`, kind: "day", label: day });
    } else if (created && row.kind === "assistant" && last?.kind === "assistant") {
      // A reminder or a report would otherwise read as more of the reply above it.
      rows.set(`time ${row.key}`, { key: `time ${row.key}`, kind: "time", label: timeOf(created) });
    }
    rows.set(row.key, row);
    last = row;
  }

  const answered = new Set(messages.map((each) => each.role === "assistant" && each.turn));
  const live = conversation.turns.value.filter((turn) => !answered.has(turn.id));
  const addLive = (turn: LiveTurn) =>
    add({ key: `assistant ${turn.id}`, kind: "assistant", live: turn });
  // One that has asked something goes last, which is where its reply will be saved.
  const addReplyTo = (id: string | null) =>
    live.filter((turn) => turn.id === id && !turn.question.value).forEach(addLive);
  const addOutgoing = ({ id, text, files, created }: Outgoing, unsent?: Outgoing) =>
    add({ key: `user ${id}`, kind: "user", text, files, unsent }, created);

  for (const saved of messages) {
    const key = `${saved.role} ${saved.turn ?? saved.id}`;
    add({ key, kind: saved.role, saved, text: saved.text }, saved.created);
    addReplyTo(saved.turn);
  }
  for (const message of conversation.sent.value) {
    addOutgoing(message);
    addReplyTo(message.id);
  }
  for (const message of conversation.unsent.value) addOutgoing(message, message);
  live.forEach(addLive);
  return [...rows.values()];
}
