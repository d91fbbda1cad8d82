import { signal } from "@preact/signals";
import type { TurnEvent } from "../api/events";
import type { Message } from "../chat/conversation";
import { withReceipt } from "../chat/liveTurn";

const KEPT = 40;

/** What a turn said and did. */
export interface Outcome extends Pick<Message, "text" | "receipts" | "files"> {
  error?: string;
}

export interface Line extends Outcome {
  key: number;
  isOwn: boolean;
  /** The owner's words have none until they are final and accepted. */
  turn: string | null;
}

/** How an event changes what its turn did, if it does. */
export function editFor(event: TurnEvent): ((was: Outcome) => Partial<Outcome>) | undefined {
  switch (event.name) {
    case "tool":
      return ({ receipts }) => ({ receipts: withReceipt(receipts, event.data) });
    case "screen":
      return ({ files }) => ({
        files: [...files.filter((each) => each.id !== event.data.id), event.data],
      });
    case "done":
      return event.data.receipts.length ? () => ({ receipts: event.data.receipts }) : undefined;
    case "error":
      return () => ({ error: event.data.detail });
  }
}

/** What was said, as far as it was heard, with what each turn did. */
export class Captions {
  readonly lines = signal<Line[]>([]);
  private lastKey = 0;

  /** It replaces words that were not final. */
  hear(text: string, turn: string | null) {
    const isReplaced = (line: Line) => line.isOwn && (!line.turn || line.turn === turn);
    const kept = this.lines.peek().filter((line) => !isReplaced(line));
    this.show(text ? [...kept, { ...this.blank(turn), isOwn: true, text }] : kept);
  }

  /** After a dropped socket, the sentence that was cut comes again. */
  say(words: string, turn: string | null, { mayRepeat = false } = {}) {
    this.change(turn, ({ text }) => {
      if (mayRepeat && text.trimEnd().endsWith(words.trim())) return {};
      const gap = /\S$/.test(text) && /^\S/.test(words) ? " " : "";
      return { text: text + gap + words };
    });
  }

  apply(turn: string, event: TurnEvent) {
    const edit = editFor(event);
    if (edit) this.change(turn, edit);
  }

  /** A turn that goes on after something else was said gets a new line, and takes its receipts along. */
  private change(turn: string | null, edit: (line: Line) => Partial<Line>) {
    const lines = [...this.lines.peek()];
    let place = lines.findLastIndex((line) => !line.isOwn && line.turn === turn);
    let line = lines[place];
    if (!line || lines.slice(place + 1).some((later) => later.turn || !later.isOwn)) {
      if (line) lines[place] = { ...line, receipts: [] };
      line = { ...this.blank(turn), receipts: line?.receipts ?? [] };
      place = lines.length;
    }
    lines[place] = { ...line, ...edit(line) };
    this.show(lines);
  }

  private blank(turn: string | null): Line {
    return { key: ++this.lastKey, isOwn: false, turn, text: "", receipts: [], files: [] };
  }

  private show(lines: Line[]) {
    this.lines.value = lines.slice(-KEPT);
  }
}
