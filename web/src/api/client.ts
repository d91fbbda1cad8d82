import { signal } from "@preact/signals";
import createClient from "openapi-fetch";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

export const signedOut = signal(false);
export const reachable = signal(true);

export const UNREACHABLE =
  "Iriis cannot be reached. Check your connection, and that it is running.";
// Above the longest request, which is proving a provider's key.
const TIMEOUT_MS = 90_000;

export class ApiError extends Error {
  /** `status` is 0 if no answer came. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }

  /** Whether the same request may well work later. */
  get passes(): boolean {
    return [0, 401, 408, 429].includes(this.status) || this.status >= 500;
  }
}

/** `fetch`, but anything short of success is an `ApiError` in words for the owner. */
export async function send(request: Request, init?: RequestInit): Promise<Response> {
  const response = await fetch(request, init).catch(() => {
    if (!request.signal.aborted) reachable.value = false;
    throw new ApiError(UNREACHABLE, 0);
  });
  const detail = response.ok ? undefined : await detailOf(response);
  // An error without a detail is a proxy's, standing in for us.
  reachable.value = response.status < 500 || detail !== undefined;
  if (response.ok) return response;
  if (response.status === 401) signedOut.value = true;
  const fallback = reachable.value ? `The request failed (${response.status}).` : UNREACHABLE;
  throw new ApiError(detail ?? fallback, response.status);
}

async function detailOf(response: Response): Promise<string | undefined> {
  const body = await response.json().catch(() => undefined);
  return typeof body?.detail === "string" ? body.detail : undefined;
}

export const api = createClient<paths>({
  fetch: (request) => send(request, { signal: AbortSignal.timeout(TIMEOUT_MS) }),
});

/** The body of a call. A failed one has thrown by now. */
export async function data<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

export function messageOf(error: unknown): string {
  return error instanceof ApiError ? error.message : `Something went wrong in the app: ${error}`;
}
