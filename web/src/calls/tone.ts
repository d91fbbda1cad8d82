const EVERY_MS = 2600;
const NOTE_SECONDS = 0.5;
const NOTES = [
  [0, 659],
  [0.16, 831],
  [0.32, 988],
  [0.8, 659],
  [0.96, 831],
  [1.12, 988],
] as const;
const VIBRATION = [500, 300, 500];

/** Rings until the returned function is called. A browser keeps an untouched page silent. */
export function ring(): () => void {
  const audio = "AudioContext" in window ? new AudioContext() : undefined;
  const over = new AbortController();
  const allow = () => void audio?.resume().catch(() => {});
  const vibrate = (pattern: number[]) =>
    navigator.userActivation?.hasBeenActive !== false && navigator.vibrate?.(pattern);

  function once() {
    vibrate(VIBRATION);
    // Notes given to a context that is held back would all sound at once later.
    if (audio?.state === "running") for (const [after, pitch] of NOTES) play(audio, after, pitch);
  }

  audio?.addEventListener("statechange", once, over);
  addEventListener("pointerup", allow, over);
  addEventListener("keydown", allow, over);
  allow();
  once();
  const timer = setInterval(once, EVERY_MS);
  return () => {
    over.abort();
    clearInterval(timer);
    vibrate([]);
    void audio?.close();
  };
}

function play(audio: AudioContext, after: number, frequency: number) {
  const start = audio.currentTime + after;
  const note = new OscillatorNode(audio, { frequency });
  const volume = new GainNode(audio, { gain: 0 });
  // A note that begins or ends at full volume clicks.
  volume.gain.setValueAtTime(0, start).linearRampToValueAtTime(0.22, start + 0.02);
  volume.gain.exponentialRampToValueAtTime(0.001, start + NOTE_SECONDS);
  note.connect(volume).connect(audio.destination);
  note.start(start);
  note.stop(start + NOTE_SECONDS);
}
