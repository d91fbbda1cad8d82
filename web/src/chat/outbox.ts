// Each message is kept on the device until the server has committed it. It keeps its id through
// every resend, from any tab, and the server runs an id once.

import { signal } from "@preact/signals";
import { ApiError, messageOf } from "../api/client";
import { EventStream } from "../api/events";
import { backOff, inTurn } from "../api/waiting";
import type { StoredFile } from "../files/kinds";
import { forget, handOver, removeAll, startUploads, uploads, uploadsOf } from "../files/uploads";
import { keep, keysUnder, newId, recall } from "../storage";
import { toast } from "../ui/toast";

export interface Outgoing {
  id: string;
  conversation: string;
  text: string;
  created: string;
  /** The turn that it tries again. */
  retries?: string;
  /** The questions on screen when it was written. A “yes” that is sent late answers no other. */
  seen?: string[];
  /** Why the server refused it. It then waits for the owner. */
  refusal?: string;
  /** Once it is sent. Until then they are among the uploads, under its id. */
  files?: StoredFile[];
}

/** Takes over the stream of a committed message. `turn` is another's if it answered a question. */
type Receiver = (message: Outgoing, turn: string, stream: EventStream) => void;

const FOLDER = "outbox.";
const GONE = 409;

export const outbox = signal<Outgoing[]>([]);
/** Why the server takes nothing for now, while sending is tried again. */
export const holdUp = signal("");
export const receivers = new Map<string, Receiver>();

const unkept = new Map<string, Outgoing>();

function reread() {
  const kept = keysUnder(FOLDER).flatMap((key) => recall<Outgoing>(key) ?? []);
  outbox.value = [...kept, ...unkept.values()].sort((a, b) => a.created.localeCompare(b.created));
}

function save(message: Outgoing) {
  if (!keep(FOLDER + message.id, message)) {
    unkept.set(message.id, message);
    if (!navigator.onLine) toast("This device cannot store the message. Keep the app open.");
  }
  reread();
}

function takeOut(id: string) {
  keep(FOLDER + id, undefined);
  unkept.delete(id);
  reread();
}

export function discard(id: string) {
  takeOut(id);
  removeAll(id);
}

type Options = Pick<Outgoing, "retries" | "seen"> & { id?: string; draft?: string };

/** It takes along the uploads of `draft`. */
export function post(
  conversation: string,
  text: string,
  { id = newId(), retries, seen = [], draft }: Options = {},
) {
  // Later than the last, even if the clock has stood still or gone back.
  const last = Date.parse(outbox.peek().at(-1)?.created ?? "") || 0;
  const created = new Date(Math.max(Date.now(), last + 1)).toISOString();
  if (draft) handOver(draft, id);
  save({ id, conversation, text, created, retries, seen });
  void flush();
}

/** For its own, or for those still on their way for an earlier message of its conversation. */
export function waitsForFiles({ id, conversation, created }: Outgoing): boolean {
  const missing = (message: string) => uploadsOf(message).filter((each) => !each.stored);
  const earlier = outbox.value.filter(
    (each) => each.conversation === conversation && each.created < created,
  );
  return (
    missing(id).length > 0 || earlier.some((each) => missing(each.id).some((file) => !file.error))
  );
}

const flush = inTurn(async () => {
  for (let failures = 0; ; ) {
    const message = outbox.peek().find((each) => !each.refusal && !waitsForFiles(each));
    if (!message) break;
    try {
      await deliver(message);
    } catch (error) {
      if (!(error instanceof ApiError) || error.passes) {
        holdUp.value = messageOf(error);
        await backOff(failures++);
        continue;
      }
      // Another tab sent it, and the owner has deleted it since.
      if (error.status === GONE && !message.retries) discard(message.id);
      else save({ ...message, refusal: messageOf(error) });
    }
    failures = 0;
    holdUp.value = "";
  }
  holdUp.value = "";
});

async function deliver(message: Outgoing) {
  const { id, conversation, retries, seen } = message;
  const attached = uploadsOf(id);
  const files = attached.flatMap((each) => each.stored ?? []);
  const text = [...files.map((file) => file.line), message.text].join("\n").trimEnd();
  if (!text && !retries) return takeOut(id); // It had only files, and the owner has removed them.
  const stream = retries
    ? new EventStream(`/api/turns/${retries}/retry`, { body: { id } })
    : new EventStream("/api/chat", { body: { id, conversation, text, seen } });
  const { value: first } = await stream.events.next();
  if (first?.name !== "session") throw new ApiError("The connection was lost.", 0);
  const receiver = receivers.get(conversation);
  if (receiver) receiver({ ...message, files }, first.data.turn, stream);
  else stream.close();
  takeOut(id);
  attached.forEach(forget);
}

export function startOutbox() {
  const look = () => {
    reread();
    void flush();
  };
  addEventListener("storage", look);
  startUploads();
  look();
  uploads.subscribe(() => void flush());
}
