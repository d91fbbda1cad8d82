import { signal } from "@preact/signals";
import { ApiError, type Schemas } from "../api/client";
import { EventStream, type TurnEvent } from "../api/events";
import { backOff } from "../api/waiting";
import { wordsOf } from "../markdown/parse";
import { announce } from "../ui/toast";

type Reply = Pick<Schemas["StoredMessage"], "text" | "receipts" | "files" | "failed">;

type ToolNews = Extract<TurnEvent, { name: "tool" }>["data"];

export function withReceipt(receipts: Reply["receipts"], news: ToolNews): Reply["receipts"] {
  const receipt = { ...news, tool: news.name };
  const place = receipts.findIndex((each) => each.id === receipt.id);
  return place < 0 ? [...receipts, receipt] : receipts.with(place, receipt);
}

/** A reply that is still being made, built from its turn's events. */
export class LiveTurn {
  readonly reply = signal<Reply>({ text: "", receipts: [], files: [], failed: false });
  readonly status = signal("");
  readonly over = signal(false);
  /** The last question that it asked. */
  readonly question = signal("");
  /** Whether an expert that it called on has ever asked for an answer in words. */
  hasAsked = false;
  private last = 0;
  private stream?: EventStream;

  /** `onNews` is called when it asks something, and when it ends. */
  constructor(
    readonly id: string,
    private readonly onNews: () => void,
  ) {}

  /** Reads on from the last event that it has, across any number of lost connections. */
  follow(stream?: EventStream) {
    if (this.stream || this.over.peek() || document.hidden) stream?.close();
    else void this.read(stream ?? this.connect());
  }

  rest() {
    this.stream?.close();
    this.stream = undefined;
  }

  private connect() {
    return new EventStream(`/api/turns/${this.id}/events`, { after: this.last });
  }

  private async read(first: EventStream) {
    for (let stream = first, failures = 0; ; stream = this.connect()) {
      this.stream = stream;
      try {
        for await (const event of stream.events) {
          failures = 0;
          if (event.id > this.last) this.apply(event);
          // A full disk is told under the last id, since the turn is still open.
          else if (event.name === "error") this.status.value = event.data.detail;
        }
      } catch (error) {
        if (error instanceof ApiError && !error.passes) this.end();
      }
      if (this.over.peek()) return;
      await backOff(failures++);
      if (this.stream !== stream) return;
    }
  }

  private apply(event: TurnEvent) {
    const reply = this.reply.peek();
    const change = (part: Partial<Reply>) => (this.reply.value = { ...reply, ...part });
    this.last = event.id;
    this.status.value = event.name === "status" ? event.data.text : "";
    switch (event.name) {
      case "sentence":
        change({ text: reply.text + event.data.text });
        break;
      case "tool":
        change({ receipts: withReceipt(reply.receipts, event.data) });
        break;
      case "screen":
        change({ files: [...reply.files, event.data] });
        break;
      case "confirm":
        this.question.value = event.data.id;
        this.onNews();
        break;
      case "ask":
        this.hasAsked = true;
        this.onNews();
        break;
      case "done":
        change({ text: event.data.text, receipts: event.data.receipts });
        announce(wordsOf(event.data.text));
        this.end();
        break;
      case "error":
        change({ text: `${reply.text}\n\n${event.data.detail}`.trim(), failed: true });
        announce(event.data.detail);
        this.end();
        break;
    }
  }

  private end() {
    this.over.value = true;
    this.onNews();
  }
}
