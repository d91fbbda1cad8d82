// Voice notes on their way to becoming messages. They outlast a change of screen, but not the page.

import { signal } from "@preact/signals";
import { messageOf, send } from "../api/client";
import { inTurn } from "../api/waiting";
import { post } from "../chat/outbox";
import { toast } from "../ui/toast";

export interface Note {
  id: string;
  conversation: string;
  file: Blob;
  seconds: number;
  /** The questions on screen when it was begun. */
  seen: string[];
  /** Why it waits for the owner. */
  held?: string;
}

const NOTHING_HEARD = "No words were heard in the voice note, so nothing was sent.";
const TIMEOUT_MS = 600_000;

export const notes = signal<Note[]>([]);

export function discardNote({ id }: Note) {
  notes.value = notes.peek().filter((each) => each.id !== id);
}

export function addNote(note: Note) {
  notes.value = [...notes.peek(), note];
  void flush();
}

export function sendNote(note: Note) {
  hold(note, undefined);
  void flush();
}

function hold({ id }: Note, held: string | undefined) {
  notes.value = notes.peek().map((each) => (each.id === id ? { ...each, held } : each));
}

/** One at a time, so that the messages keep their order. */
const flush = inTurn(async () => {
  for (;;) {
    const note = notes.peek().find((each) => !each.held);
    if (!note) return;
    try {
      const text = note.file.size ? await transcribe(note.file) : "";
      if (!notes.peek().some((each) => each.id === note.id)) continue;
      if (text) post(note.conversation, text, { seen: note.seen });
      else toast(NOTHING_HEARD);
      discardNote(note);
    } catch (error) {
      hold(note, messageOf(error));
    }
  }
});

async function transcribe(file: Blob): Promise<string> {
  const body = new FormData();
  body.append("file", file, `note.${/\/(\w+)/.exec(file.type)?.[1] ?? "webm"}`);
  const request = new Request("/api/transcribe", { method: "POST", body });
  const response = await send(request, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  const { text }: { text: string } = await response.json();
  return text.trim();
}

addEventListener("beforeunload", (event) => notes.peek().length && event.preventDefault());
