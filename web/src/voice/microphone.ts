const NEEDS_HTTPS =
  "A browser gives the microphone only to a secure page. Open Iriis over HTTPS, or at " +
  "`localhost`. The manual's page on phones, `docs/setup.md`, shows how.";
const MISSING = "No microphone was found. Connect one, and try again.";
const CAUSES: Record<string, string> = {
  NotAllowedError:
    "The microphone is blocked. Allow it in this site's settings, beside the address, and for " +
    "the browser in your device's settings. Then try again.",
  NotFoundError: MISSING,
  OverconstrainedError: MISSING,
  NotReadableError: "The microphone could not be opened. Close any other app that uses it.",
};

/** Why this page can never have a microphone, or nothing. */
export const unavailable = () => (isSecureContext ? "" : NEEDS_HTTPS);

/** It asks for no permission, and opens nothing. */
export async function hasMicrophone(): Promise<boolean> {
  const devices = await navigator.mediaDevices?.enumerateDevices().catch(() => []);
  return devices?.some((each) => each.kind === "audioinput") ?? false;
}

export function openMicrophone(): Promise<MediaStream> {
  const audio = { echoCancellation: true, noiseSuppression: true, autoGainControl: true };
  return navigator.mediaDevices.getUserMedia({ audio });
}

export function closeMicrophone(stream: MediaStream | undefined) {
  for (const track of stream?.getTracks() ?? []) track.stop();
}

/** The cause and the remedy, for a failure of `openMicrophone`. */
export function helpWith(error: unknown): string {
  const known = unavailable() || (error instanceof Error && CAUSES[error.name]);
  return known || `The microphone could not be opened. ${error}`;
}
