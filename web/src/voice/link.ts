import { signal } from "@preact/signals";
import type { Schemas } from "../api/client";
import { backOff } from "../api/waiting";
import { newId } from "../storage";
import type { Pcm } from "./sound";
import { type Mark, Upstream } from "./upstream";

type Names<Kinds extends string> = `Voice${Kinds}` & keyof Schemas;
type FromOwner = Schemas[Names<"Start" | "Timings" | "Heard" | "Interrupt" | "Text">];
export type ToOwner = Schemas[
  | Names<"Ready" | "Pause" | "Resume" | "Clear" | "Transcript" | "Say">
  | Names<"Event" | "Idle" | "Beat" | "Note" | "Problem" | "Asleep">];

export interface Target {
  conversation: string;
  /** The call that this answers. */
  call?: string;
}

interface Listener {
  onMessage: (message: ToOwner) => void;
  onFrame: (frame: number, pcm: Pcm) => void;
  onDrop: () => void;
}

const NUMBER_BYTES = 4;
const ON_PURPOSE = 1000;
const KEY_REVOKED = 1008;
const SIGNED_OUT = "This device's key was revoked. Sign in again.";
// The server's heartbeat comes every three seconds.
const SILENT_MS = 10_000;
// A socket that is ready and then drops at once is a failure too.
const STEADY_MS = 3000;

/** One session's `/ws/voice`, across any number of dropped sockets. */
export class Link {
  readonly isReady = signal(false);
  private readonly session = newId();
  private readonly upstream = new Upstream();
  /** How much of the upstream has been given to a socket. */
  private sent = 0;
  private socket?: WebSocket;
  private watchdog?: ReturnType<typeof setTimeout>;
  private failures = 0;
  private readySince = 0;
  private readonly over = new AbortController();

  constructor(
    private readonly target: Target,
    private readonly listener: Listener,
  ) {
    // A socket whose network has gone may not say so for minutes.
    addEventListener("offline", () => this.drop(), this.over);
    this.connect();
  }

  /** Lost if the socket is down. */
  send(message: FromOwner) {
    if (this.isReady.peek()) this.write(message);
  }

  /** Kept if the socket is down. */
  stream(given: Pcm | Mark) {
    const piece = this.upstream.add(given);
    if (!this.isReady.peek()) return;
    this.write(piece);
    this.sent = this.upstream.length;
  }

  close() {
    this.over.abort();
    this.hangUp(ON_PURPOSE);
  }

  private write(message: FromOwner | Mark | Uint8Array<ArrayBuffer>) {
    if (this.socket?.readyState !== WebSocket.OPEN) return;
    this.socket.send(message instanceof Uint8Array ? message : JSON.stringify(message));
  }

  private connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/voice`);
    const { conversation, call = null } = this.target;
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.write({ type: "start", session: this.session, conversation, call });
    socket.onclose = ({ code }) => {
      if (code !== KEY_REVOKED) return this.drop();
      this.listener.onMessage({ type: "problem", detail: SIGNED_OUT, fatal: true });
    };
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      this.watch();
      if (typeof data === "string") return this.receive(JSON.parse(data));
      this.listener.onFrame(new DataView(data).getUint32(0), new Int16Array(data, NUMBER_BYTES));
    };
    this.watch();
  }

  private watch() {
    clearTimeout(this.watchdog);
    this.watchdog = setTimeout(() => this.drop(), SILENT_MS);
  }

  private receive(message: ToOwner) {
    if (message.type === "ready") {
      this.readySince = performance.now();
      // A server that has forgotten the session may have acted on what it was sent.
      if (!message.resumed) this.upstream.renumber(this.sent, message.taken);
      for (const piece of this.upstream.from(message.taken)) this.write(piece);
      this.sent = this.upstream.length;
      this.isReady.value = true;
    }
    this.listener.onMessage(message);
  }

  private hangUp(code?: number) {
    clearTimeout(this.watchdog);
    if (this.socket) this.socket.onclose = this.socket.onmessage = null;
    this.socket?.close(code);
    this.socket = undefined;
    this.isReady.value = false;
  }

  private async drop() {
    if (!this.socket) return;
    if (this.isReady.peek() && performance.now() - this.readySince > STEADY_MS) this.failures = 0;
    this.hangUp();
    this.listener.onDrop();
    await backOff(this.failures++);
    if (!this.over.signal.aborted) this.connect();
  }
}
