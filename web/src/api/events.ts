import { createParser } from "eventsource-parser";
import { ApiError, type Schemas, send } from "./client";

type Receipt = Schemas["Receipt"];

// OpenAPI cannot say which data goes with which event name.
export type TurnEvent = { id: number } & (
  | { name: "session"; data: { conversation: string; turn: string } }
  | { name: "sentence" | "status"; data: { text: string } }
  | { name: "tool"; data: Omit<Receipt, "tool"> & { name: string } }
  | { name: "confirm"; data: { id: string; question: string } }
  | { name: "ask"; data: { expert: string; question: string } }
  | { name: "screen"; data: Schemas["MessageFile"] }
  | { name: "done"; data: { text: string; receipts: Receipt[] } }
  | { name: "error"; data: { detail: string } }
);

// The server writes a comment every 15 s, so a longer silence is a link that died unannounced.
const SILENCE_MS = 40_000;

interface Options {
  body?: object;
  after?: number;
  /** Called at each of the server's signs of life. */
  onPing?: () => void;
}

/** One connection to a stream of events: by default, a turn's. */
export class EventStream<Event = TurnEvent> {
  private readonly aborter = new AbortController();
  readonly events: AsyncGenerator<Event, void>;

  constructor(path: string, options: Options = {}) {
    const { body, after, onPing } = options;
    const request = new Request(path, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", "Last-Event-ID": String(after ?? 0) },
      body: body ? JSON.stringify(body) : null,
      signal: this.aborter.signal,
    });
    this.events = this.read(request, onPing);
  }

  close() {
    this.aborter.abort();
  }

  private async *read(request: Request, onPing?: () => void): AsyncGenerator<Event, void> {
    const ready: Event[] = [];
    const parser = createParser({
      onEvent: ({ id, event, data }) =>
        ready.push({ id: Number(id), name: event, data: JSON.parse(data) } as Event),
      onComment: onPing,
    });
    const response = await this.unlessSilent(send(request));
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    while (reader) {
      const { value, done } = await this.unlessSilent(reader.read()).catch(() => {
        throw new ApiError("The connection was lost.", 0);
      });
      if (done) return;
      parser.feed(value);
      yield* ready.splice(0);
    }
  }

  private unlessSilent<T>(step: Promise<T>): Promise<T> {
    const timer = setTimeout(() => this.close(), SILENCE_MS);
    return step.finally(() => clearTimeout(timer));
  }
}
