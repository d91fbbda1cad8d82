// The files of drafts and of unsent messages. Each is uploaded as soon as it is chosen, and is kept
// on the device until then, so that it outlasts a reload or a time offline.

import { signal } from "@preact/signals";
import { ApiError, api, messageOf } from "../api/client";
import { backOff, inTurn } from "../api/waiting";
import { bytes } from "../format";
import { keep, keysUnder, newId, recall } from "../storage";
import { toast } from "../ui/toast";
import { shelve, shelved, unshelve } from "./shelf";
import { type Received, transfer } from "./transfer";

export interface Upload {
  id: string;
  /** The key of its draft, or the id of its message in the outbox. */
  holder: string;
  place: number;
  name: string;
  media_type: string;
  size: number;
  stored?: Received;
  /** Why it failed. It then waits for the owner. */
  error?: string;
}

const FOLDER = "upload.";
export const LARGEST = 200_000_000;
const MOST = 10;
const TRIES = 3;
const UNREADABLE = "This device cannot read it. Remove it, and attach it again.";

export const uploads = signal<Upload[]>([]);
/** The one that is on its way from this tab. */
export const underWay = signal<{ id: string; share: number } | undefined>(undefined);

const unkept = new Map<string, Upload>();
let current: { id: string; aborter: AbortController } | undefined;

export const uploadsOf = (holder: string) => uploads.value.filter((each) => each.holder === holder);

const find = (id: string) => unkept.get(id) ?? recall<Upload>(FOLDER + id);

function reread() {
  const kept = keysUnder(FOLDER).flatMap((key) => recall<Upload>(key) ?? []);
  const all = [...kept.filter((each) => !unkept.has(each.id)), ...unkept.values()];
  uploads.value = all.sort((a, b) => a.place - b.place);
  if (current && !find(current.id)) current.aborter.abort();
}

function save(upload: Upload) {
  if (keep(FOLDER + upload.id, upload)) unkept.delete(upload.id);
  else unkept.set(upload.id, upload);
  reread();
}

/** False if it has been removed. */
function change(id: string, part: Partial<Upload>): boolean {
  const upload = find(id);
  if (upload) save({ ...upload, ...part });
  return upload !== undefined;
}

export function attach(holder: string, files: File[]) {
  const refusals: string[] = [];
  for (const file of files) {
    const refusal = refusalOf(file, uploadsOf(holder).length);
    if (refusal) refusals.push(refusal);
    else add(holder, file);
  }
  if (refusals.length) toast([...new Set(refusals)].join(" "));
  void work();
}

function refusalOf({ name, size }: File, others: number): string | undefined {
  if (others >= MOST) return `A message can have ${MOST} files. Send the rest in another.`;
  if (size > LARGEST) return `“${name}” is too large. A file can have ${bytes(LARGEST)}.`;
  return size ? undefined : `“${name}” is empty.`;
}

function add(holder: string, file: File) {
  const [id, place] = [newId(), (uploads.peek().at(-1)?.place ?? 0) + 1];
  void shelve(id, file).then((isKept) => {
    if (!isKept && !navigator.onLine)
      toast("This device cannot store the file. Keep the app open.");
  });
  save({ id, holder, place, name: file.name, media_type: file.type, size: file.size });
}

export function handOver(from: string, to: string) {
  for (const { id } of uploadsOf(from)) change(id, { holder: to });
}

export function retry({ id }: Upload) {
  change(id, { error: undefined });
  void work();
}

/** From the device alone, as when its message has been sent. */
export function forget({ id }: Upload) {
  keep(FOLDER + id, undefined);
  unkept.delete(id);
  unshelve(id);
  reread();
}

export function remove(upload: Upload) {
  forget(upload);
  if (upload.stored) void erase(upload.stored);
}

export function removeAll(holder: string) {
  for (const upload of uploadsOf(holder)) remove(upload);
}

async function erase({ id }: Received) {
  for (let failures = 0; ; await backOff(failures++)) {
    try {
      return void (await api.DELETE("/api/files/{id}", { params: { path: { id } } }));
    } catch (error) {
      if (!(error instanceof ApiError && error.passes)) return;
    }
  }
}

const isWaiting = (upload?: Upload): upload is Upload =>
  !!upload && !upload.stored && !upload.error;

// One at a time, and where the browser has locks, in one tab at a time.
const work = inTurn(async () => {
  for (let failures = 0, breaks = 0; ; ) {
    reread();
    const id = uploads.peek().find(isWaiting)?.id;
    if (!id) return;
    try {
      await (navigator.locks?.request(FOLDER + id, () => send(id)) ?? send(id));
    } catch (error) {
      // Time offline does not count against it.
      const passes = error instanceof ApiError && error.passes;
      if (passes && (!(await isServerThere()) || ++breaks < TRIES)) {
        await backOff(failures++);
        continue;
      }
      change(id, { error: messageOf(error) });
    }
    failures = breaks = 0;
  }
});

const isServerThere = () => api.GET("/api/setup").then(Boolean, () => false);

async function send(id: string) {
  const content = await shelved(id);
  const start = await content?.slice(0, 1).text().catch(Boolean);
  const upload = find(id);
  if (!isWaiting(upload)) return;
  // It is a folder, or has changed on the disk, or the device had no room for it.
  if (!content || typeof start !== "string") return void change(id, { error: UNREADABLE });
  const aborter = new AbortController();
  const onProgress = (share: number) => (underWay.value = { id, share });
  current = { id, aborter };
  onProgress(0);
  try {
    const stored = await transfer(content, upload.name, { signal: aborter.signal, onProgress });
    if (find(id)?.stored || !change(id, { stored, error: undefined })) void erase(stored);
    unshelve(id);
  } catch (error) {
    if (!aborter.signal.aborted) throw error;
  } finally {
    current = underWay.value = undefined;
  }
}

export function startUploads() {
  addEventListener("storage", reread);
  // The tab that began one may have been closed.
  addEventListener("focus", work);
  reread();
  void work();
}
