import { batch, computed, signal } from "@preact/signals";
import { api, data, messageOf, type Schemas } from "../api/client";
import type { EventStream } from "../api/events";
import { PagedResource } from "../api/resource";
import { inTurn, poll } from "../api/waiting";
import { wordsOf } from "../markdown/parse";
import { announce } from "../ui/toast";
import { LiveTurn } from "./liveTurn";
import { type Outgoing, outbox, receivers } from "./outbox";

export type Message = Schemas["StoredMessage"];
export type Question = Schemas["OpenConfirmation"];
type State = Schemas["ConversationState"];

const PAGE = 40;
const LARGEST_PAGE = 1000;
// For what happens on other devices. This device's own turns arrive as streams.
const POLL_MS = 3000;
// A browser opens only six connections to a host.
const MOST_STREAMS = 2;

export const conversations = new PagedResource((query) =>
  data(api.GET("/api/conversations", { params: { query } })),
);

/** An expert's question belongs to the expert's turn, and holds up the one that called on it. */
const holdsUp = (question: Question, turn: LiveTurn) =>
  question.turn === turn.id || question.id === turn.question.value;

/** The conversation on screen: its saved messages, and the turns that are under way. */
export class Conversation {
  /** Oldest first. */
  readonly messages = signal<Message[] | undefined>(undefined);
  readonly earlier = signal<string | null | undefined>(undefined);
  readonly state = signal<State | undefined>(undefined);
  readonly error = signal("");
  readonly turns = signal<LiveTurn[]>([]);
  /** Committed by the server, but not yet in `messages`. */
  readonly sent = signal<Outgoing[]>([]);
  /** The names of the experts that wait for an answer in words, as a phrase. */
  readonly askers = signal("");
  private isOpen = false;

  constructor(readonly name: string) {}

  readonly unsent = computed(() => outbox.value.filter((each) => each.conversation === this.name));
  readonly questions = computed(() => this.state.value?.confirmations ?? []);
  readonly working = computed(() =>
    this.turns.value.filter(
      (turn) => !turn.over.value && !this.questions.value.some((each) => holdsUp(each, turn)),
    ),
  );

  /** Keeps it current until the returned function is called. */
  open(): () => void {
    this.isOpen = true;
    receivers.set(this.name, (...given) => this.receive(...given));
    const stop = poll(this.refresh, POLL_MS);
    // The server pushes what nobody streams. Showing the page wakes the poll, which reads on.
    const letGo = () => {
      if (document.hidden) for (const turn of this.turns.peek()) turn.rest();
    };
    document.addEventListener("visibilitychange", letGo);
    return () => {
      document.removeEventListener("visibilitychange", letGo);
      this.isOpen = false;
      stop();
      receivers.delete(this.name);
      for (const turn of this.turns.peek()) turn.rest();
    };
  }

  private receive(message: Outgoing, turn: string, stream: EventStream) {
    this.sent.value = [...this.sent.peek(), message];
    if (turn === message.id) this.turnFor(turn).follow(stream);
    else stream.close();
    void this.refresh();
  }

  private turnFor(id: string): LiveTurn {
    const known = this.turns.peek().find((each) => each.id === id);
    const turn = known ?? new LiveTurn(id, () => void this.refresh());
    if (!known) this.turns.value = [...this.turns.peek(), turn];
    return turn;
  }

  readonly refresh = inTurn(async () => {
    // The answer can speak only for what began before the request did.
    const [turns, sent, before] = [this.turns.peek(), this.sent.peek(), this.state.peek()];
    try {
      const params = { path: { name: this.name } };
      const state = await data(api.GET("/api/conversations/{name}/state", { params }));
      const erased = before !== undefined && before.erasures !== state.erasures;
      const changed = erased || before?.version !== state.version;
      const count = erased ? (this.messages.peek()?.length ?? 0) : 0;
      const page = changed ? await this.page(Math.min(Math.max(count, PAGE), LARGEST_PAGE)) : null;
      const mayAsk = turns.some((turn) => turn.hasAsked && state.turns.includes(turn.id));
      const askers = mayAsk ? await this.findAskers() : "";
      batch(() => {
        this.askers.value = askers;
        if (page) this.announceUnasked(page.items);
        if (page) this.merge(page.items.toReversed(), page.next, erased);
        if (JSON.stringify(state) !== JSON.stringify(before)) this.state.value = state;
        this.error.value = "";
        const ended = turns.filter((turn) => !state.turns.includes(turn.id));
        for (const turn of ended) turn.rest();
        if (ended.length) this.turns.value = this.turns.peek().filter((t) => !ended.includes(t));
        if (sent.length) this.sent.value = this.sent.peek().filter((each) => !sent.includes(each));
        if (this.isOpen) this.followTurns(state);
      });
      if (this.state.peek() !== before) void conversations.load();
    } catch (error) {
      this.error.value = messageOf(error);
    }
  });

  /** No event says that a question was answered, which can happen on any device. */
  private async findAskers() {
    const query = { open: true };
    const { items } = await data(api.GET("/api/experts/work", { params: { query } }));
    const asking = items.filter((work) => work.question && work.conversation === this.name);
    return [...new Set(asking.map((work) => work.expert))].join(" and ");
  }

  private followTurns(state: State) {
    const wanted = state.turns
      .map((id) => this.turnFor(id))
      .filter((turn) => !state.confirmations.some((each) => each.id === turn.question.peek()))
      .sort((a, b) => Number(b.id === state.turn) - Number(a.id === state.turn))
      .slice(0, MOST_STREAMS);
    for (const turn of this.turns.peek()) {
      if (wanted.includes(turn)) turn.follow();
      else if (state.turns.includes(turn.id)) turn.rest();
    }
  }

  private page(limit: number, cursor?: string) {
    const params = { path: { name: this.name }, query: { limit, cursor } };
    return data(api.GET("/api/conversations/{name}/messages", { params }));
  }

  /** A reminder or a report has no turn, whose stream would tell a screen reader of it. */
  private announceUnasked(newest: Message[]) {
    const shown = this.messages.peek();
    if (!shown) return;
    const last = shown.reduce((most, each) => Math.max(most, each.id), 0);
    const fresh = newest.filter(
      (each) => each.id > last && each.role === "assistant" && !each.turn,
    );
    if (fresh.length)
      announce(
        wordsOf(
          fresh
            .map((each) => each.text)
            .reverse()
            .join("\n\n"),
        ),
      );
  }

  private merge(newest: Message[], next: string | null | undefined, erased: boolean) {
    const shown = this.messages.peek() ?? [];
    const overlap = next && !erased ? shown.findIndex((each) => each.id === newest[0]?.id) : -1;
    this.messages.value = [...shown.slice(0, Math.max(overlap, 0)), ...newest];
    if (overlap < 0) this.earlier.value = next;
  }

  async loadEarlier() {
    const cursor = this.earlier.peek();
    if (!cursor) return;
    const page = await this.page(PAGE, cursor);
    if (this.earlier.peek() !== cursor) return;
    batch(() => {
      this.messages.value = [...page.items.toReversed(), ...(this.messages.peek() ?? [])];
      this.earlier.value = page.next;
    });
  }

  /** The newest goes first, or each would begin as the one ahead of it stopped. */
  async stop() {
    for (const { id } of this.working.peek().toReversed()) {
      await api.POST("/api/turns/{id}/interrupt", { params: { path: { id } } });
    }
  }

  async answer(question: Question, approve: boolean, always = false) {
    // Or a quick reply would find nobody watching, and be pushed.
    for (const turn of this.turns.peek()) if (holdsUp(question, turn)) turn.follow();
    const request = { params: { path: { id: question.id } }, body: { approve, always } };
    await api.POST("/api/confirmations/{id}", request).finally(this.refresh);
  }

  async erase({ id }: Message) {
    await api.DELETE("/api/messages/{id}", { params: { path: { id } } }).finally(this.refresh);
  }
}
