// How a message's text names its files, as in core/handles.py. The owner is never shown it.

const HANDLE = /[ \t]*\[(?:attachment file: ?(\d{1,18})\b ?([^\]\n]*)|file: ?(\d{1,18}))\]/g;

export function withoutHandles(text: string): string {
  const rest = text.replace(HANDLE, "");
  return rest === text ? text : rest.trim();
}

/** For where the files themselves are not shown: the words, or else the files' names. */
export function wordsOrNames(text: string): string {
  const names = handlesIn(text).map((each) => each.name || "A file");
  return withoutHandles(text) || names.join(", ");
}

/** A marker gives no name. */
export function handlesIn(text: string): { id: number; name?: string }[] {
  const found = [...text.matchAll(HANDLE)];
  const names = new Map(found.map(([, line, name, marker]) => [Number(line ?? marker), name]));
  return [...names].map(([id, name]) => ({ id, name }));
}
