import type { ReadonlySignal } from "@preact/signals";
import type { Schemas } from "../api/client";
import { Socket } from "../api/socket";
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
  /** The open camera that questions are put to. */
  camera?: string;
}

interface Listener {
  onMessage: (message: ToOwner) => void;
  onFrame: (frame: number, pcm: Pcm) => void;
  onDrop: () => void;
}

const NUMBER_BYTES = 4;

/** One session's `/ws/voice`, across any number of dropped sockets. */
export class Link {
  readonly isReady: ReadonlySignal<boolean>;
  private readonly socket: Socket<ToOwner, FromOwner | Mark>;
  private readonly upstream = new Upstream();
  /** How much of the upstream has been given to a socket. */
  private sent = 0;

  constructor(target: Target, listener: Listener) {
    const { conversation, call = null, camera = null } = target;
    const session = newId();
    this.socket = new Socket<ToOwner, FromOwner | Mark>("/ws/voice", {
      onOpen: () => this.socket.write({ type: "start", session, conversation, call, camera }),
      onMessage: (message) => {
        if (message.type === "ready") this.catchUp(message);
        listener.onMessage(message);
      },
      onBytes: (bytes) =>
        listener.onFrame(new DataView(bytes).getUint32(0), new Int16Array(bytes, NUMBER_BYTES)),
      onDrop: listener.onDrop,
    });
    this.isReady = this.socket.isReady;
  }

  /** Lost if the socket is down. */
  send(message: FromOwner) {
    this.socket.send(message);
  }

  /** Kept if the socket is down. */
  stream(given: Pcm | Mark) {
    const piece = this.upstream.add(given);
    if (!this.isReady.peek()) return;
    this.socket.write(piece);
    this.sent = this.upstream.length;
  }

  close() {
    this.socket.close();
  }

  private catchUp({ resumed, taken }: Schemas["VoiceReady"]) {
    // A server that has forgotten the session may have acted on what it was sent.
    if (!resumed) this.upstream.renumber(this.sent, taken);
    for (const piece of this.upstream.from(taken)) this.socket.write(piece);
    this.sent = this.upstream.length;
    this.socket.markReady();
  }
}
