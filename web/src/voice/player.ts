import { signal } from "@preact/signals";
import type { Device } from "./device";
import type { Pcm } from "./sound";
import type { FromPlayback, ToPlayback } from "./worklet";

/** Plays numbered frames without a gap, and tells of each once it has left the speaker. */
export class Player {
  readonly hasSound = signal(false);
  readonly isPaused = signal(false);
  readonly level = signal(0);
  /** A frame's number comes again on a new socket. Its id never does. */
  private queue: { id: number; frame: number }[] = [];
  private lastId = 0;
  private readonly port: Promise<MessagePort | undefined>;

  constructor(
    private readonly device: Device,
    private readonly onPlayed: (frame: number) => void,
  ) {
    this.port = this.connect().catch(() => undefined);
  }

  play(frame: number, pcm: Pcm) {
    this.queue.push({ id: ++this.lastId, frame });
    this.hasSound.value = true;
    this.tell({ id: this.lastId, pcm });
  }

  /** Whether nothing before this frame is still to be played. */
  hasReached(frame: number): boolean {
    return (this.queue[0]?.frame ?? frame) >= frame;
  }

  pause() {
    this.isPaused.value = true;
    this.tell("pause");
  }

  resume() {
    this.isPaused.value = false;
    this.tell("resume");
  }

  clear() {
    this.queue = [];
    this.hasSound.value = this.isPaused.value = false;
    this.tell("clear");
  }

  private tell(message: ToPlayback) {
    void this.port.then((port) => port?.postMessage(message));
  }

  private async connect() {
    const { context, loaded } = this.device;
    await loaded;
    const node = new AudioWorkletNode(context, "playback", { outputChannelCount: [1] });
    node.connect(context.destination);
    node.port.onmessage = ({ data }: MessageEvent<FromPlayback>) => {
      // Wireless headphones are a good part of a second behind.
      const behind = 1000 * (context.baseLatency + (context.outputLatency || 0));
      if ("level" in data) this.level.value = data.level;
      else setTimeout(() => this.finish(data.rendered), behind);
    };
    return node.port;
  }

  private finish(id: number) {
    const played = this.queue.filter((each) => each.id <= id);
    this.queue = this.queue.slice(played.length);
    for (const { frame } of played) this.onPlayed(frame);
    this.hasSound.value = this.queue.length > 0;
  }
}
