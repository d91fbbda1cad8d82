import { signal } from "@preact/signals";
import { helpWith } from "../media";
import type { Device } from "./device";
import { closeMicrophone, openMicrophone } from "./microphone";
import { levelOf, type Pcm } from "./sound";

const LOST = "The microphone was disconnected, or its permission was taken away.";

/** The microphone, as chunks of PCM16 at 16 kHz. */
export class Capture {
  readonly isOpen = signal(false);
  readonly level = signal(0);
  /** Why it is not open though it should be. */
  readonly problem = signal("");
  private node?: AudioWorkletNode;
  private source?: MediaStreamAudioSourceNode;
  private attempt = 0;

  constructor(
    private readonly device: Device,
    private readonly onChunk: (pcm: Pcm) => void,
  ) {}

  async open() {
    this.close();
    const { attempt, device } = this;
    let stream: MediaStream | undefined;
    try {
      stream = await openMicrophone();
      if (attempt === this.attempt) await device.loaded;
      // The owner may have left while the browser was asking.
      if (attempt !== this.attempt) return closeMicrophone(stream);
      this.node ??= this.newNode();
      this.source = device.context.createMediaStreamSource(stream);
      this.source.connect(this.node);
      for (const track of stream.getTracks()) track.onended = () => this.close(LOST);
      device.resume(); // A page that is listening may make sound unasked.
      this.isOpen.value = true;
    } catch (error) {
      closeMicrophone(stream);
      if (attempt === this.attempt) this.close(helpWith("microphone", error));
    }
  }

  close(problem = "") {
    this.attempt++;
    this.source?.disconnect();
    closeMicrophone(this.source?.mediaStream);
    this.source = undefined;
    this.isOpen.value = false;
    this.level.value = 0;
    this.problem.value = problem;
  }

  private newNode() {
    const { context } = this.device;
    const mono = { channelCount: 1, channelCountMode: "explicit" } as const;
    const node = new AudioWorkletNode(context, "capture", mono);
    node.connect(context.destination); // It is silent, but Safari runs only what leads there.
    node.port.onmessage = ({ data }: MessageEvent<Pcm>) => {
      if (!this.source) return;
      this.level.value = levelOf(data);
      this.onChunk(data);
    };
    return node;
  }
}
