import { batch, signal } from "@preact/signals";
import { go } from "../shell/route";
import type { Target } from "./link";

const voiceLink = (name: string) => `#/voice/${encodeURIComponent(name)}`;

/** Only this wakes the voice screen. It is not in the address, so a reload opens no microphone. */
export const wanted = signal<Target | undefined>(undefined);

export function openVoice(target: Target, { replace = false } = {}) {
  batch(() => {
    wanted.value = target;
    go(voiceLink(target.conversation), { replace });
  });
}
