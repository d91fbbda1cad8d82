import { effect } from "@preact/signals";
import { go, route } from "../shell/route";
import type { Pushed, WorkerMessage } from "./showing";

/** Goes where a tapped notification leads, and clears those whose screen is on show. */
export function followNotifications() {
  navigator.serviceWorker?.addEventListener("message", ({ data }: MessageEvent<WorkerMessage>) => {
    if (data.kind === "open" && data.path.startsWith("/#")) go(data.path.slice(1));
  });
  effect(() => {
    if (route.value.screen) void clearSeen();
  });
  document.addEventListener("visibilitychange", clearSeen);
}

async function clearSeen() {
  if (document.hidden) return;
  try {
    const registration = await navigator.serviceWorker.getRegistration();
    for (const each of (await registration?.getNotifications()) ?? []) {
      const { kind, path }: Pushed = each.data;
      const isHere = decodeURIComponent(path) === decodeURIComponent(`/${location.hash}`);
      if (kind === "ended" || isHere) each.close();
    }
  } catch {
    // This browser or this page has no notifications.
  }
}
