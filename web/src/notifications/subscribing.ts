import { ApiError, api, data, type Schemas } from "../api/client";

export type Obstacle = "insecure" | "not installed" | "unsupported" | "denied";

const PATIENCE_MS = 20_000;

/** Why this device cannot have push. */
export function obstacle(): Obstacle | undefined {
  if (!isSecureContext) return "insecure";
  // An iPad calls itself a Mac.
  const isApple = /iPhone|iPad|Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 0;
  const isInstalled = matchMedia("(display-mode: standalone)").matches;
  if (!("PushManager" in window && "Notification" in window && navigator.serviceWorker)) {
    return isApple && !isInstalled ? "not installed" : "unsupported";
  }
  return Notification.permission === "denied" ? "denied" : undefined;
}

export async function ownSubscription(): Promise<PushSubscription | undefined> {
  if (obstacle()) return undefined;
  const registration = await navigator.serviceWorker.getRegistration();
  return (await registration?.pushManager.getSubscription()) ?? undefined;
}

export async function turnOn() {
  // First, since Safari asks only as the direct result of a tap.
  if ((await Notification.requestPermission()) !== "granted") return;
  const { key } = await data(api.GET("/api/push/key"));
  const tooSlow = new Promise<never>((_, reject) => setTimeout(reject, PATIENCE_MS, "no answer"));
  const subscription = await Promise.race([subscribe(key), tooSlow]).catch((error) => {
    const remedy = "Check its connection, and that push messaging is on in its settings.";
    throw new ApiError(`The browser could not subscribe (${error}). ${remedy}`, 0);
  });
  const body = subscription.toJSON() as Schemas["SubscriptionRequest"];
  await api.POST("/api/push/subscriptions", { body });
}

async function subscribe(applicationServerKey: string): Promise<PushSubscription> {
  const { pushManager } = await navigator.serviceWorker.ready;
  // One that is left over may have ended, or be bound to another home's key.
  await (await pushManager.getSubscription())?.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
}

export async function turnOff({ id, current }: Schemas["PushDevice"]) {
  await api.DELETE("/api/push/subscriptions/{id}", { params: { path: { id } } });
  if (current) await (await ownSubscription())?.unsubscribe().catch(() => {});
}
