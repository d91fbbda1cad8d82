// Zero crossings of the filter on each side, and table entries to a sample.
const WIDTH = 16;
const STEPS = 256;
// Of the lower rate's limit. The rest is the filter's room to fall.
const PASSED = 0.92;

/** Changes a stream's rate by a windowed sinc, so that what cannot be kept does not alias. */
export class Resampler {
  private readonly step: number;
  private readonly reach: number;
  private readonly filter: Float32Array;
  /** The latest samples twice over, so that any window of them lies in one piece. */
  private readonly recent: Float32Array;
  private oldest = 0;
  /** How far the next output lies past the middle of the window. */
  private phase = 0;

  constructor(
    from: number,
    to: number,
    private readonly emit: (sample: number) => void,
  ) {
    const cutoff = PASSED * Math.min(1, to / from);
    this.step = from / to;
    this.reach = Math.ceil(WIDTH / cutoff);
    this.recent = new Float32Array(4 * this.reach);
    this.filter = Float32Array.from({ length: this.reach * STEPS + 1 }, (_, index) => {
      const angle = (Math.PI * index) / STEPS;
      const taper = Math.cos(angle / this.reach / 2) ** 2;
      return index ? (taper * Math.sin(cutoff * angle)) / angle : cutoff;
    });
  }

  push(sample: number) {
    const { recent, filter, reach } = this;
    recent[this.oldest] = recent[this.oldest + 2 * reach] = sample;
    this.oldest = (this.oldest + 1) % (2 * reach);
    for (; this.phase < 1; this.phase += this.step) {
      const first = Math.round((reach - 1 + this.phase) * STEPS);
      let sum = 0;
      for (let tap = 0; tap < 2 * reach; tap++) {
        sum += (recent[this.oldest + tap] ?? 0) * (filter[Math.abs(first - tap * STEPS)] ?? 0);
      }
      this.emit(sum);
    }
    this.phase--;
  }
}
