const LONG_SIDE = 960;
const LARGEST_BYTES = 1_000_000;
const QUALITIES = [0.8, 0.5, 0.2];
const GAP_MS = 1000 / 15;

/** Sends one frame at each `next`. It is grabbed only then, so a slow link never gets an old one. */
export class Frames {
  /** Where the camera is playing. */
  video: HTMLVideoElement | null = null;
  private readonly canvas = document.createElement("canvas");
  private grabbed = 0;
  private round = 0;

  constructor(private readonly send: (jpeg: Uint8Array<ArrayBuffer>) => void) {}

  async next() {
    const round = ++this.round;
    while (round === this.round) {
      const wait = this.grabbed + GAP_MS - performance.now();
      if (wait > 0) await new Promise((resolve) => setTimeout(resolve, wait));
      this.grabbed = performance.now();
      const jpeg = await this.grab();
      if (jpeg && round === this.round) return this.send(jpeg);
    }
  }

  stop() {
    this.round++;
  }

  private async grab() {
    const { video, canvas } = this;
    if (!video?.videoWidth || video.paused || video.readyState < video.HAVE_CURRENT_DATA) return;
    const scale = Math.min(LONG_SIDE / Math.max(video.videoWidth, video.videoHeight), 1);
    canvas.width = Math.round(video.videoWidth * scale);
    canvas.height = Math.round(video.videoHeight * scale);
    canvas.getContext("2d")?.drawImage(video, 0, 0, canvas.width, canvas.height);
    for (const quality of QUALITIES) {
      const blob = await new Promise<Blob | null>((to) => canvas.toBlob(to, "image/jpeg", quality));
      if (blob && blob.size < LARGEST_BYTES) return new Uint8Array(await blob.arrayBuffer());
    }
  }
}
