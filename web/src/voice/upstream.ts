import { type Pcm, RATE } from "./sound";

const BYTES_PER_SECOND = 2 * RATE;
// The longest utterance, and the time that it takes to notice a dead socket.
const KEPT = 150 * BYTES_PER_SECOND;

export type Mark = { type: "press" | "release" };
type Piece = Uint8Array<ArrayBuffer> | Mark;

const sizeOf = (piece: Piece) => ("type" in piece ? 0 : piece.length);

/** The last of what the owner said, with its presses and releases, for a socket that resumes. */
export class Upstream {
  private pieces: Piece[] = [];
  /** How many bytes of the session came before `pieces`, and whether they ended in mid-press. */
  private start = 0;
  private startsPressed = false;
  private end = 0;

  get length(): number {
    return this.end;
  }

  add(given: Pcm | Mark): Piece {
    const piece = "type" in given ? given : new Uint8Array(given.buffer);
    this.pieces.push(piece);
    this.end += sizeOf(piece);
    this.forgetBefore(this.end - KEPT);
    return piece;
  }

  /** All from that byte on. Silence stands for what is no longer kept, so the count stays true. */
  *from(byte: number): Generator<Piece> {
    this.forgetBefore(byte);
    if (this.startsPressed) yield { type: "press" };
    for (let missing = this.start - byte; missing > 0; missing -= BYTES_PER_SECOND) {
      yield new Uint8Array(Math.min(missing, BYTES_PER_SECOND));
    }
    yield* this.pieces;
  }

  /** Forgets all before that byte, and counts it as byte `number`. */
  renumber(byte: number, number: number) {
    this.forgetBefore(byte);
    this.end += number - this.start;
    this.start = number;
  }

  private forgetBefore(byte: number) {
    while (this.start < byte) {
      const piece = this.pieces.shift();
      if (!piece) return;
      if ("type" in piece) this.startsPressed = piece.type === "press";
      const count = Math.min(sizeOf(piece), byte - this.start);
      if (!("type" in piece) && count < piece.length) this.pieces.unshift(piece.subarray(count));
      this.start += count;
    }
  }
}
