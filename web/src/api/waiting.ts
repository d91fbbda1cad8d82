/** Sleeps, but wakes when the network or the page comes back. A hidden page sleeps on. */
export function pause(ms: number, { whileHidden = false } = {}): Promise<void> {
  return new Promise((resolve) => {
    const over = new AbortController();
    const wake = () => {
      if (document.hidden && !whileHidden) return;
      clearTimeout(timer);
      over.abort();
      resolve();
    };
    const timer = setTimeout(wake, ms);
    addEventListener("online", wake, over);
    document.addEventListener("visibilitychange", wake, over);
  });
}

export function backOff(failures: number): Promise<void> {
  return pause(Math.min(200 * 2 ** failures, 3000), { whileHidden: true });
}

/** Runs `job` now and every `ms` after it ends, until the returned function is called. */
export function poll(job: () => Promise<unknown>, ms: number): () => void {
  let wanted = true;
  void (async () => {
    while (wanted) {
      await job();
      await pause(ms);
    }
  })();
  return () => {
    wanted = false;
  };
}

/** Makes `job` run one at a time. Calls made meanwhile share one further run. */
export function inTurn(job: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let queued: Promise<void> | undefined;
  return () => {
    queued ??= last.then(() => {
      queued = undefined;
      return job();
    });
    last = queued.catch(() => {});
    return queued;
  };
}
