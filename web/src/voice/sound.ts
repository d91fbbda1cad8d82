/** Sound travels as mono PCM16 at this rate, both ways. */
export const RATE = 16_000;
/** Samples in a chunk from the microphone: 32 ms. */
export const CHUNK = 512;
export const FULL_SCALE = 32_768;

export type Pcm = Int16Array<ArrayBuffer>;

export const chunksIn = (ms: number) => Math.ceil((ms * RATE) / 1000 / CHUNK);

/** The root mean square, from 0 to 1. */
export function powerOf(pcm: Pcm): number {
  const sum = pcm.reduce((total, sample) => total + sample * sample, 0);
  return Math.sqrt(sum / (pcm.length || 1)) / FULL_SCALE;
}

/** For a meter: 0 at -50 dB, and 1 at -10 dB. */
export const levelOf = (pcm: Pcm) => Math.min(Math.max(Math.log10(powerOf(pcm)) / 2 + 1.25, 0), 1);
