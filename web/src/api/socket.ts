import { signal } from "@preact/signals";
import { backOff } from "./waiting";

interface Fatal {
  type: "problem";
  detail: string;
  fatal: true;
}

interface Listener<Incoming> {
  onOpen: () => void;
  onMessage: (message: Incoming | Fatal) => void;
  onBytes?: (bytes: ArrayBuffer) => void;
  onDrop: () => void;
}

const ON_PURPOSE = 1000;
const KEY_REVOKED = 1008;
const SIGNED_OUT = "This device's key was revoked. Sign in again.";
// The server's heartbeat comes every three seconds.
const SILENT_MS = 10_000;
// A socket that is ready and then drops at once is a failure too.
const STEADY_MS = 3000;

/** A WebSocket that connects again whenever it drops or falls silent, until it is closed. */
export class Socket<Incoming, Outgoing extends { type: string }> {
  readonly isReady = signal(false);
  private socket?: WebSocket;
  private watchdog?: ReturnType<typeof setTimeout>;
  private failures = 0;
  private readySince = 0;
  private readonly over = new AbortController();

  constructor(
    private readonly path: string,
    private readonly listener: Listener<Incoming>,
  ) {
    // A socket whose network has gone may not say so for minutes.
    addEventListener("offline", () => this.drop(), this.over);
    this.connect();
  }

  /** Call it when the server has answered the opening message. */
  markReady() {
    this.readySince = performance.now();
    this.isReady.value = true;
  }

  /** Lost unless it is ready. */
  send(message: Outgoing | Uint8Array<ArrayBuffer>) {
    if (this.isReady.peek()) this.write(message);
  }

  /** For what opens it. */
  write(message: Outgoing | Uint8Array<ArrayBuffer>) {
    if (this.socket?.readyState !== WebSocket.OPEN) return;
    this.socket.send(message instanceof Uint8Array ? message : JSON.stringify(message));
  }

  close() {
    this.over.abort();
    this.hangUp(ON_PURPOSE);
  }

  private connect() {
    const socket = new WebSocket(location.origin.replace("http", "ws") + this.path);
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.listener.onOpen();
    socket.onclose = ({ code }) => {
      if (code !== KEY_REVOKED) return this.drop();
      this.listener.onMessage({ type: "problem", detail: SIGNED_OUT, fatal: true });
    };
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      this.watch();
      if (typeof data === "string") this.listener.onMessage(JSON.parse(data));
      else this.listener.onBytes?.(data);
    };
    this.watch();
  }

  private watch() {
    clearTimeout(this.watchdog);
    this.watchdog = setTimeout(() => this.drop(), SILENT_MS);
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
