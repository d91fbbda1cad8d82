const TITLES = new Map([
  ["delegate", "Ask an expert"],
  ["tell_expert", "Tell an expert"],
  ["ask_owner", "Ask you"],
  ["go_ahead", "Your approval"],
]);

/** `mail__send_email` as “Send email (mail)”. */
export function toolTitle(name: string): string {
  const title = TITLES.get(name);
  if (title) return title;
  const [, server, own = name] = /^(.+?)__(.+)$/.exec(name) ?? [];
  const words = own.replace(/[_-]+|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1) + (server ? ` (${server})` : "");
}
