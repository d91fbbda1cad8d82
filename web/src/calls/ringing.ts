// Which calls are ringing. A browser opens only six connections to a host, so one tab holds the
// stream and tells the others: the one that the owner turned to last. Web Locks would elect it,
// but a page that is not secure has none.

import { signal } from "@preact/signals";
import { EventStream } from "../api/events";
import { backOff } from "../api/waiting";
import type { WorkerMessage } from "../notifications/showing";
import type { Call } from "./calls";

// The server writes every 15 s. A tab that has passed on nothing for this long is frozen or gone.
const SILENCE_MS = 45_000;
// A call may well have ended while Iriis could not be reached.
const FAILURES_TO_HANG_UP = 5;

type Stream = EventStream<{ data: { calls: Call[] } }>;
/** Of two tabs that both lead, the lower `rank` gives way. */
type News = { rank: number; calls?: Call[] } | "leaving";

export const ringing = signal<Call[]>([]);
/** Whether this tab holds the stream. Only that one makes a sound. */
export const leads = signal(false);

export function forget(id: string) {
  ringing.value = ringing.peek().filter((each) => each.id !== id);
}

/** Keeps `ringing` current until the returned function is called. */
export function followRinging(): () => void {
  const tabs = new BroadcastChannel("iriis.ringing");
  const over = new AbortController();
  const tell = (news: News) => over.signal.aborted || tabs.postMessage(news);
  let stream: Stream | undefined;
  let watchdog: ReturnType<typeof setTimeout> | undefined;
  let rank = 0;

  function rest() {
    clearTimeout(watchdog);
    stream?.close();
    stream = undefined;
    leads.value = false;
  }

  async function lead() {
    rest();
    leads.value = true;
    rank = Math.max(Date.now(), rank + 1) + Math.random();
    tell({ rank });
    for (let failures = 0; ; ) {
      const own: Stream = new EventStream("/api/calls/ringing", { onPing: () => tell({ rank }) });
      stream = own;
      try {
        for await (const { data } of own.events) {
          failures = 0;
          show(data.calls);
        }
      } catch {
        // The banner says so, and it is tried again.
      }
      await backOff(failures++);
      if (stream !== own) return;
      if (failures === FAILURES_TO_HANG_UP) show([]);
    }
  }

  function show(calls: Call[]) {
    ringing.value = calls;
    tell({ rank, calls });
  }

  function leave() {
    if (leads.peek()) tell("leaving");
    rest();
  }

  tabs.onmessage = ({ data: news }: MessageEvent<News>) => {
    if (news === "leaving") return leads.peek() || lead();
    if (leads.peek() && news.rank < rank) return tell({ rank });
    rest();
    rank = news.rank;
    if (news.calls) ringing.value = news.calls;
    watchdog = setTimeout(lead, SILENCE_MS);
  };

  const hearWorker = ({ data }: MessageEvent<WorkerMessage>) => {
    if (data.kind === "call-ended") forget(data.call);
    if (data.kind !== "call" || ringing.peek().some((each) => each.id === data.call)) return;
    // The push came first, so the stream may have died unannounced.
    if (leads.peek() || !document.hidden) void lead();
  };
  navigator.serviceWorker?.addEventListener("message", hearWorker, over);
  // Anew even if it leads: a phone drops the connections of a page that sleeps.
  document.addEventListener("visibilitychange", () => document.hidden || lead(), over);
  addEventListener("focus", () => leads.peek() || lead(), over);
  addEventListener("pageshow", () => leads.peek() || lead(), over);
  addEventListener("pagehide", leave, over);
  void lead();

  return () => {
    leave();
    over.abort();
    tabs.close();
    ringing.value = [];
  };
}
