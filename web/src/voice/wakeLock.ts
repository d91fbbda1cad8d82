/** Keeps the screen on until the returned function is called. A hidden page loses its lock. */
export function keepScreenOn(): () => void {
  const over = new AbortController();
  async function take() {
    if (document.hidden) return;
    const lock = await navigator.wakeLock?.request("screen").catch(() => undefined);
    if (over.signal.aborted) void lock?.release();
    else over.signal.addEventListener("abort", () => lock?.release());
  }
  document.addEventListener("visibilitychange", take, over);
  void take();
  return () => over.abort();
}
