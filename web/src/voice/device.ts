import { signal } from "@preact/signals";
import workletUrl from "./worklet?worker&url";

// A context that is allowed to run needs a moment too.
const STARTING_MS = 700;

/** The browser's sound, at the device's own rate, for a `Capture` and a `Player` to share. */
export class Device {
  readonly context = new AudioContext();
  readonly loaded = this.context.audioWorklet.addModule(workletUrl);
  /** The browser wants a tap first, or a phone call has taken the sound. */
  readonly isBlocked = signal(false);

  constructor() {
    const look = () => (this.isBlocked.value = !["running", "closed"].includes(this.context.state));
    this.context.onstatechange = look;
    setTimeout(look, STARTING_MS);
    this.resume();
  }

  resume() {
    this.context.resume().catch(() => {});
  }

  close() {
    this.context.close().catch(() => {});
  }
}
