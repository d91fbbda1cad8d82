import { signal } from "@preact/signals";
import { helpWith } from "../media";

const LOST = "The camera was disconnected, or its permission was taken away.";
const SIZE = { width: 1280, height: 720 };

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
      this.onFailure(helpWith("camera", error));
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
