// Runs on the browser's audio thread, where a busy page cannot make it stutter.

import { Resampler } from "./resampler";
import { CHUNK, FULL_SCALE, levelOf, type Pcm, RATE } from "./sound";

declare const sampleRate: number;
declare function registerProcessor(name: string, processor: unknown): void;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}

export type ToPlayback = { id: number; pcm: Pcm } | "pause" | "resume" | "clear";
export type FromPlayback = { rendered: number } | { level: number };

class Capture extends AudioWorkletProcessor {
  private readonly chunk = new Int16Array(CHUNK);
  private filled = 0;
  private readonly resampler = new Resampler(sampleRate, RATE, (sample) => {
    this.chunk[this.filled++] = Math.round(Math.min(Math.max(sample, -1), 1) * (FULL_SCALE - 1));
    if (this.filled < CHUNK) return;
    this.port.postMessage(this.chunk);
    this.filled = 0;
  });

  process(inputs: Float32Array[][]) {
    for (const sample of inputs[0]?.[0] ?? []) this.resampler.push(sample);
    return true;
  }
}

/** One stream through one resampler, so that frames join without a click. */
class Playback extends AudioWorkletProcessor {
  private queue: { id: number; pcm: Pcm }[] = [];
  private position = 0;
  private isPaused = false;
  private readonly ready: number[] = [];
  private readonly resampler = new Resampler(RATE, sampleRate, (each) => this.ready.push(each));
  /** Blocks since there was sound. After a few, the resampler has run empty, and can rest. */
  private silent = 0;

  constructor() {
    super();
    this.port.onmessage = ({ data }: MessageEvent<ToPlayback>) => {
      if (typeof data === "object") return this.queue.push(data);
      this.isPaused = data === "pause";
      if (data === "clear") [this.queue, this.position] = [[], 0];
    };
  }

  process(_: unknown, outputs: Float32Array[][]) {
    const output = outputs[0]?.[0];
    this.silent = this.isPaused || !this.queue.length ? this.silent + 1 : 0;
    if (!output || this.silent > 4) return true;
    while (this.ready.length < output.length) this.resampler.push(this.next() / FULL_SCALE);
    output.set(this.ready.splice(0, output.length));
    return true;
  }

  private next(): number {
    const frame = this.queue[0];
    if (!frame || this.isPaused) return 0;
    const at = this.position++;
    if (at % CHUNK === 0) this.tell({ level: levelOf(frame.pcm.subarray(at, at + CHUNK)) });
    if (this.position >= frame.pcm.length) {
      this.queue.shift();
      this.position = 0;
      this.tell({ rendered: frame.id });
    }
    return frame.pcm[at] ?? 0;
  }

  private tell(message: FromPlayback) {
    this.port.postMessage(message);
  }
}

registerProcessor("capture", Capture);
registerProcessor("playback", Playback);
