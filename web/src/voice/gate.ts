import { chunksIn, type Pcm, powerOf } from "./sound";

const BEFORE = chunksIn(300);
// Longer than any pause that the server waits out.
const AFTER = chunksIn(1500);
// Speech has a gap within this time, so the quietest moment in it is the room's noise.
const FLOOR_SPAN = chunksIn(4000);
const ABOVE_FLOOR = 2;
const FAINTEST = 0.002;
const VOICE = 0.015;
const BETWEEN_WORDS = chunksIn(500);

/** Holds back long silences. It is lenient, since the server decides what is speech. */
export class Gate {
  // From nothing, so that words which begin at once are not taken for the floor.
  private readonly powers: number[] = Array(FLOOR_SPAN).fill(0);
  private held: Pcm[] = [];
  private sinceSound = Infinity;
  private sinceVoice = Infinity;

  /** What to send now that this chunk has come. */
  pass(chunk: Pcm): Pcm[] {
    const power = powerOf(chunk);
    this.powers.shift();
    this.powers.push(power);
    const isSound = power > Math.max(FAINTEST, ABOVE_FLOOR * Math.min(...this.powers));
    this.sinceSound = isSound ? 0 : this.sinceSound + 1;
    this.sinceVoice = isSound && power > VOICE ? 0 : this.sinceVoice + 1;
    this.held = [...this.held.slice(-BEFORE), chunk];
    return this.sinceSound <= AFTER ? this.held.splice(0) : [];
  }

  /** Whether someone seems to be speaking. It is only for show. */
  get hearsVoice(): boolean {
    return this.sinceVoice < BETWEEN_WORDS;
  }
}
