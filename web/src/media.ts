// Why a browser holds back the camera or the microphone, and what the owner can do.

type Device = "camera" | "microphone";

const IF_MISSING = {
  camera: "Connect one and try again, or watch another device.",
  microphone: "Connect one, and try again.",
};

/** Why this page can never have it, or nothing. */
export function unavailable(device: Device): string {
  if (isSecureContext) return "";
  return (
    `A browser gives the ${device} only to a secure page. Open Iriis over HTTPS, or at ` +
    "`localhost`. The manual's page on phones, `docs/setup.md`, shows how."
  );
}

/** The cause and the remedy, for a failure to open it. */
export function helpWith(device: Device, error: unknown): string {
  switch (error instanceof Error && error.name) {
    case "NotAllowedError":
      return (
        `The ${device} is blocked. Allow it in this site's settings, beside the address, and for ` +
        "the browser in your device's settings. Then try again."
      );
    case "NotFoundError":
    case "OverconstrainedError":
      return `No ${device} was found. ${IF_MISSING[device]}`;
    case "NotReadableError":
      return `The ${device} could not be opened. Close any other app that uses it.`;
    default:
      return unavailable(device) || `The ${device} could not be opened. ${error}`;
  }
}
