import { signal } from "@preact/signals";

/** `#/screen/rest`. In the fragment, so that no name of a conversation reaches a proxy's log. */
function read(): { screen: string; rest: string } {
  const [, screen = "", rest = ""] = /^#\/([^/]*)\/?(.*)/.exec(location.hash) ?? [];
  try {
    return { screen, rest: decodeURIComponent(rest) };
  } catch {
    return { screen, rest };
  }
}

export const route = signal(read());
addEventListener("hashchange", () => (route.value = read()));

export const chatLink = (name: string) => `#/chat/${encodeURIComponent(name)}`;

export function go(link: string, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", link);
  route.value = read();
}
