// The service worker's half of push. Every push shows a notification, even over an open app:
// iOS takes the permission away after a few that show nothing.

declare const self: ServiceWorkerGlobalScope;

/** What iriis/channels/push.py sends. */
export interface Pushed {
  kind: string;
  title: string;
  body: string;
  path: string;
  tag?: string;
  call?: string | null;
  at?: number;
}

/** What open pages are told. */
export type WorkerMessage =
  { kind: "call" | "call-ended"; call: string } | { kind: "open"; path: string };

const UNREADABLE: Pushed = { kind: "message", title: "Iriis", body: "Open to see.", path: "/" };
const RINGING = {
  requireInteraction: true,
  renotify: true,
  vibrate: [600, 300, 600, 300, 600],
  actions: [
    { action: "answer", title: "Answer" },
    { action: "decline", title: "Decline" },
  ],
};
// The call is gone, or has stopped ringing.
const NOTHING_TO_DECLINE = [404, 409];
const PATIENCE_MS = 10_000;

export function handlePush() {
  self.addEventListener("push", (event) => event.waitUntil(receive(read(event))));
  self.addEventListener("notificationclick", (event) => {
    event.notification.close();
    event.waitUntil(act(event.notification.data ?? UNREADABLE, event.action));
  });
  self.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(renew(event)));
}

function read(event: PushEvent): Pushed {
  try {
    return { ...UNREADABLE, ...event.data?.json() };
  } catch {
    return UNREADABLE;
  }
}

function show(pushed: Pushed): Promise<void> {
  const { kind, title, body, tag, at } = pushed;
  const options = {
    ...(kind === "call" && RINGING),
    ...(kind === "ended" && { silent: true }),
    body,
    tag,
    timestamp: at ?? Date.now(),
    icon: "/icon-192.png",
    data: pushed,
  };
  return self.registration.showNotification(title, options);
}

async function receive(pushed: Pushed) {
  const { kind, call } = pushed;
  await Promise.all([
    show(pushed),
    call && kind === "call" && tell({ kind: "call", call }),
    call && kind === "ended" && tell({ kind: "call-ended", call }),
  ]);
  if (call && kind === "missed") {
    for (const ring of await self.registration.getNotifications({ tag: call })) ring.close();
  }
}

/** The last to have had the focus comes first. */
const pages = () => self.clients.matchAll({ type: "window", includeUncontrolled: true });

async function tell(message: WorkerMessage) {
  for (const page of await pages()) page.postMessage(message);
}

function act(pushed: Pushed, action: string): Promise<void> {
  if (action === "decline") return decline(pushed);
  return open(action === "answer" ? `${pushed.path}/answer` : pushed.path);
}

async function decline({ call, path, tag }: Pushed) {
  const response = await fetch(`/api/calls/${call}/decline`, {
    method: "POST",
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => undefined);
  if (response && (response.ok || NOTHING_TO_DECLINE.includes(response.status))) return;
  const title = "The call could not be declined";
  await show({ kind: "message", title, body: "Tap to open it in Iriis.", path, tag });
}

async function open(path: string) {
  // A tab that shows a file has no app in it to hear us.
  const page = (await pages()).find((each) => new URL(each.url).pathname === "/");
  page?.postMessage({ kind: "open", path } satisfies WorkerMessage);
  if (!(await page?.focus().catch(() => undefined))) await self.clients.openWindow(path);
}

async function renew({ oldSubscription, newSubscription }: PushSubscriptionChangeEvent) {
  const subscription =
    newSubscription ??
    (oldSubscription && (await self.registration.pushManager.subscribe(oldSubscription.options)));
  if (!subscription) return;
  await fetch("/api/push/subscriptions", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(subscription),
  });
}
