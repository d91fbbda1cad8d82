import { ApiError } from "../api/client";
import type { StoredFile } from "./kinds";

/** `line` attaches it to a message. */
export type Received = StoredFile & { line: string };

const SILENCE_MS = 90_000;

interface Options {
  signal: AbortSignal;
  onProgress: (share: number) => void;
}

/** By XMLHttpRequest, since `fetch` does not tell how far an upload has come. */
export function transfer(content: Blob, name: string, options: Options): Promise<Received> {
  const request = new XMLHttpRequest();
  const form = new FormData();
  form.append("file", content, name);
  let timer: ReturnType<typeof setTimeout> | undefined;
  const waitOn = () => {
    clearTimeout(timer);
    timer = setTimeout(() => request.abort(), SILENCE_MS);
  };
  return new Promise((resolve, reject) => {
    request.upload.onprogress = ({ loaded, total }) => {
      waitOn();
      options.onProgress(loaded / total);
    };
    // Once all of it has left, only the answer says which file there is to delete.
    const cancel = () => request.abort();
    options.signal.addEventListener("abort", cancel);
    request.upload.onload = () => options.signal.removeEventListener("abort", cancel);
    request.onloadend = () => {
      clearTimeout(timer);
      const { status, response } = request;
      if (status < 300 && response?.line) resolve(response);
      else reject(new ApiError(causeOf(status, response?.detail), status));
    };
    request.responseType = "json";
    request.open("POST", "/api/files");
    request.send(form);
    waitOn();
  });
}

function causeOf(status: number, detail: unknown): string {
  if (typeof detail === "string") return detail;
  if (status === 413) return "A proxy in front of Iriis found it too large. Raise its limit.";
  return status ? `The upload failed (${status}).` : "The upload keeps breaking off.";
}
