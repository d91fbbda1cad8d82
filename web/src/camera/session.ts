import { computed, signal } from "@preact/signals";
import { api, data, type Schemas } from "../api/client";
import { Socket } from "../api/socket";
import { Conversation } from "../chat/conversation";
import { newId } from "../storage";
import { VoiceSession } from "../voice/session";
import { Feed } from "./feed";
import { Frames } from "./frames";
import { Lens } from "./lens";
import {
  type CameraEvent,
  CONVERSATION,
  type FromCamera,
  type Percept,
  type State,
} from "./messages";
import { Peers, type Signal } from "./peers";

// Overlays that are older than this would point at where things were.
const STALE_MS = 1500;
const ARRIVES_MS = 3000;
const NOT_CONNECTED = "The camera is not connected, so that was not done. Try again once it is.";

interface Asked {
  id: string;
  text: string;
  seen: string[];
  sent?: number;
}

/** A camera, or a view of another device's. It is off until `start`, which only a tap may call. */
export class CameraSession {
  readonly isOn = signal(false);
  readonly hello = signal<Schemas["CameraHello"] | undefined>(undefined);
  readonly state = signal<State | undefined>(undefined);
  readonly percept = signal<Percept | undefined>(undefined);
  /** Why a part of the overlays is missing. */
  readonly blindSpot = signal("");
  readonly problem = signal("");
  /** Typed, and not known to have arrived. The server runs an id once. */
  readonly asked = signal<Asked[]>([]);
  readonly voice = signal<VoiceSession | undefined>(undefined);

  readonly conversation = new Conversation(CONVERSATION);
  readonly feed = new Feed();
  readonly lens = new Lens((help) => this.stop(help));
  readonly frames = new Frames((jpeg) => this.socket.peek()?.send(jpeg));
  readonly peers = new Peers((peer, data) =>
    this.socket.peek()?.send({ type: "signal", peer, data }),
  );
  private readonly socket = signal<Socket<CameraEvent, FromCamera> | undefined>(undefined);
  private readonly id = newId();
  /** Reviews and reports that are under way. */
  private readonly jobs = new Set<string>();
  private fading?: ReturnType<typeof setTimeout>;

  constructor(readonly isViewer: boolean) {
    this.lens.track.subscribe((track) => this.peers.show(track));
  }

  readonly isReady = computed(() => this.socket.value?.isReady.value ?? false);

  /** After a `stop` it is the same camera, with its goal and its procedure. */
  async start() {
    this.stop();
    this.isOn.value = true;
    if (!this.isViewer) await this.lens.open();
    if (this.socket.peek() || !(this.isViewer || this.lens.track.peek())) return;
    const camera = this.isViewer ? null : this.id;
    const socket: Socket<CameraEvent, FromCamera> = new Socket<CameraEvent, FromCamera>(
      "/ws/camera",
      {
        onOpen: () =>
          socket.write({ type: "start", camera, conversation: CONVERSATION, watch: this.isViewer }),
        onMessage: (event) => this.onEvent(event),
        onDrop: () => this.onDrop(),
      },
    );
    this.socket.value = socket;
  }

  stop(problem = "") {
    this.lens.close();
    this.voice.peek()?.end();
    this.socket.peek()?.close();
    this.voice.value = this.socket.value = undefined;
    this.onDrop();
    this.isOn.value = false;
    this.problem.value = problem;
  }

  /** Opens the microphone. Call it from a tap. */
  listen() {
    this.voice.peek()?.end();
    this.voice.value = new VoiceSession({ conversation: CONVERSATION, camera: this.id });
  }

  /** `seen` are the questions on screen. */
  ask(text: string, seen: string[]) {
    this.problem.value = "";
    const voice = this.voice.peek();
    if (voice && !voice.ended.peek()) return voice.type(text, seen);
    const asked = { id: newId(), text, seen };
    this.asked.value = [...this.asked.peek(), asked];
    if (this.isReady.peek()) this.put(asked);
  }

  /** False, with a `problem`, if the socket is down. */
  send(message: FromCamera): boolean {
    this.socket.peek()?.send(message);
    this.problem.value = this.isReady.peek() ? "" : NOT_CONNECTED;
    return this.isReady.peek();
  }

  /** Of an uploaded video. */
  async review(file: number, question: string) {
    const body = { file, question, camera: this.hello.peek()?.camera, conversation: CONVERSATION };
    const { id } = await data(api.POST("/api/reviews", { body }));
    this.jobs.add(id);
    void this.catchUp(id);
  }

  /** A job may have ended while the socket was down. */
  private async catchUp(id: string) {
    const job = await data(api.GET("/api/camera-jobs/{id}", { params: { path: { id } } })).catch(
      () => {},
    );
    if (!job || !this.jobs.has(id)) return;
    this.onEvent({ ...job, type: "job" });
    if (job.kind === "report" && job.url)
      this.feed.showReport(id, { name: "Download it", url: job.url });
  }

  private put(asked: Asked) {
    const { id, text, seen } = asked;
    asked.sent = performance.now();
    this.socket.peek()?.send({ type: "ask", id, text, seen });
  }

  private forget(hasArrived: (asked: Asked) => boolean) {
    if (this.asked.peek().some(hasArrived))
      this.asked.value = this.asked.peek().filter((each) => !hasArrived(each));
  }

  private onDrop() {
    this.frames.stop();
    this.peers.dropAll();
    this.feed.cutOff();
    this.percept.value = undefined;
  }

  private onEvent(event: CameraEvent) {
    this.feed.apply(event);
    switch (event.type) {
      case "hello":
        this.hello.value = event;
        this.problem.value = "";
        this.socket.peek()?.markReady();
        if (!this.isViewer) void this.frames.next();
        for (const each of this.asked.peek()) this.put(each);
        for (const id of this.jobs) void this.catchUp(id);
        break;
      case "job":
        if (event.status === "running") this.jobs.add(event.id);
        else this.jobs.delete(event.id);
        break;
      case "frame_ack":
        return void this.frames.next();
      case "perception":
        return this.perceive(event);
      case "state":
        this.state.value = event;
        break;
      case "thinking":
        return this.forget(({ text }) => text === event.question);
      case "beat":
        // A “yes” to a question on screen is followed by no `thinking`.
        return this.forget(({ sent = Infinity }) => performance.now() - sent > ARRIVES_MS);
      case "follow_up":
        if (event.name === "sentence" || event.name === "status" || this.isViewer) break;
        this.forget(({ seen }) => seen.length > 0 && event.name === "tool");
        return void this.conversation.refresh();
      case "peer":
        if (!event.present) this.peers.drop(event.peer);
        else if (!this.isViewer) this.peers.offer(event.peer);
        break;
      case "signal":
        return this.peers.take(event.peer, (event.data ?? {}) as Signal);
      case "problem":
        if (event.fatal) return this.stop(event.detail);
        this.problem.value = event.detail;
    }
  }

  private perceive({ percept, age_ms, problem }: Schemas["CameraPerception"]) {
    this.blindSpot.value = problem ?? "";
    this.percept.value = age_ms < STALE_MS ? percept : undefined;
    clearTimeout(this.fading);
    this.fading = setTimeout(() => (this.percept.value = undefined), STALE_MS - age_ms);
  }
}
