import { signal } from "@preact/signals";

const NEEDS_HTTPS =
  "A browser gives the camera only to a secure page. Open Iriis over HTTPS, or at `localhost`. " +
  "The manual's page on phones, `docs/setup.md`, shows how.";
const MISSING = "No camera was found. Connect one and try again, or watch another device.";
const LOST = "The camera was disconnected, or its permission was taken away.";
const CAUSES: Record<string, string> = {
  NotAllowedError:
    "The camera is blocked. Allow it in this site's settings, beside the address, and for the " +
    "browser in your device's settings. Then try again.",
  NotFoundError: MISSING,
  OverconstrainedError: MISSING,
  NotReadableError: "The camera could not be opened. Close any other app that uses it.",
};
const SIZE = { width: 1280, height: 720 };

/** Why this page can never have a camera, or nothing. */
export const unavailable = () => (isSecureContext ? "" : NEEDS_HTTPS);

/** The device's camera. It starts with the one at the back. */
export class Lens {
  readonly track = signal<MediaStreamTrack | undefined>(undefined);
  private readonly devices = signal<string[]>([]);
  private wanted: MediaTrackConstraints = { facingMode: "environment" };
  private attempt = 0;

  /** `onFailure` is given the cause and the remedy. */
  constructor(private readonly onFailure: (help: string) => void) {}

  get canSwitch() {
    return this.devices.value.length > 1;
  }

  get facesOwner() {
    return this.track.value?.getSettings().facingMode === "user";
  }

  async open() {
    this.close(); // A phone opens one camera at a time.
    const { attempt } = this;
    try {
      const video = { ...SIZE, ...this.wanted };
      const [track] = (await navigator.mediaDevices.getUserMedia({ video })).getVideoTracks();
      // The owner may have left while the browser was asking.
      if (!track || attempt !== this.attempt) return track?.stop();
      track.onended = () => this.onFailure(LOST);
      this.track.value = track;
      const all = await navigator.mediaDevices.enumerateDevices();
      this.devices.value = all.flatMap((each) => (each.kind === "videoinput" ? each.deviceId : []));
    } catch (error) {
      if (attempt !== this.attempt) return;
      this.wanted = { facingMode: "environment" };
      const known = error instanceof Error && CAUSES[error.name];
      this.onFailure(known || `The camera could not be opened. ${error}`);
    }
  }

  /** Between front and back, or else to the next device. */
  async switch() {
    const track = this.track.peek();
    if (!track) return;
    const { facingMode, deviceId = "" } = track.getSettings();
    const ids = this.devices.peek();
    const next = { deviceId: { exact: ids[(ids.indexOf(deviceId) + 1) % ids.length] } };
    this.wanted = facingMode
      ? { facingMode: facingMode === "user" ? "environment" : "user" }
      : next;
    await this.open();
    // A laptop's camera faces its owner, but a second one faces nowhere.
    if (facingMode && this.track.peek()?.getSettings().deviceId === deviceId) {
      this.wanted = next;
      await this.open();
    }
  }

  close() {
    this.attempt++;
    this.track.peek()?.stop();
    this.track.value = undefined;
  }
}
