import { signal } from "@preact/signals";
import { Prose } from "./Prose";

const TOAST_MS = 7000;

const shown = signal("");
const spoken = signal({ number: 0, text: "" });
let timer: ReturnType<typeof setTimeout> | undefined;

/** Shows, for a moment, why something did not work. */
export function toast(text: string) {
  shown.value = text;
  clearTimeout(timer);
  timer = setTimeout(() => (shown.value = ""), TOAST_MS);
}

/** Tells a screen reader alone. */
export function announce(text: string) {
  spoken.value = { number: spoken.peek().number + 1, text };
}

export function Toasts() {
  return (
    <>
      <div class="toasts" role="alert">
        {shown.value && (
          <p class="toast">
            <Prose text={shown.value} />
          </p>
        )}
      </div>
      <div class="unseen" aria-live="polite">
        <p key={spoken.value.number}>{spoken.value.text}</p>
      </div>
    </>
  );
}
