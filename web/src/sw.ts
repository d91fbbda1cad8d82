// Keeps the app's own files, so that it opens offline. Nothing of the owner's is cached.

import { handlePush } from "./notifications/showing";

declare const self: ServiceWorkerGlobalScope;
declare const __SHELL__: string[];

const SHELL = __SHELL__;
const CACHE = SHELL.join();
const PATIENCE_MS = 2500;

handlePush();

self.addEventListener("install", (event) => {
  event.waitUntil(
    caches
      .open(CACHE)
      .then((cache) => cache.addAll(SHELL))
      .then(() => self.skipWaiting()),
  );
});

self.addEventListener("activate", (event) => {
  event.waitUntil(forgetOldShells().then(() => self.clients.claim()));
});

self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (origin !== location.origin || !SHELL.includes(pathname)) return;
  event.respondWith(pathname === "/" ? page(event.request) : asset(event.request));
});

async function forgetOldShells() {
  for (const name of await caches.keys()) if (name !== CACHE) await caches.delete(name);
}

const kept = (path: string) => caches.match(path, { cacheName: CACHE, ignoreVary: true });

async function asset(request: Request): Promise<Response> {
  return (await kept(request.url)) ?? fetch(request);
}

/** The server's page if it comes promptly, so that an upgrade shows at once. */
async function page(request: Request): Promise<Response> {
  const fresh = fetch(request);
  const tooSlow = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh, tooSlow]).catch(() => undefined);
  // A proxy answers 502 while Iriis restarts.
  return response && response.status < 500 ? response : ((await kept("/")) ?? fresh);
}
