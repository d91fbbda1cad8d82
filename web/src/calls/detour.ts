// A sign-in link opens the app afresh, often in another tab. The call that was wanted waits here.

import { route } from "../shell/route";
import { keep, recall } from "../storage";

const KEY = "wanted-call";
// As long as a sign-in link lasts.
const KEPT_MS = 3_600_000;

export function keepWantedCall() {
  if (route.peek().screen === "call") keep(KEY, { link: location.hash, at: Date.now() });
}

export function takeWantedCall(): string | undefined {
  const wanted = recall<{ link: string; at: number }>(KEY);
  keep(KEY, undefined);
  return wanted && Date.now() - wanted.at < KEPT_MS ? wanted.link : undefined;
}
