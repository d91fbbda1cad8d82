import { signal } from "@preact/signals";

export interface Signal {
  description?: RTCSessionDescriptionInit;
  candidate?: RTCIceCandidateInit;
}

/** WebRTC between a camera's page and its viewers. With no STUN server, no third party is asked. */
export class Peers {
  readonly count = signal(0);
  /** What a viewer is sent. */
  readonly received = signal<MediaStreamTrack | undefined>(undefined);
  readonly hasFailed = signal(false);
  private readonly connections = new Map<string, RTCPeerConnection>();
  private track: MediaStreamTrack | null = null;

  constructor(private readonly signal: (peer: string, data: Signal) => void) {}

  /** What the camera's page sends, to those who watch now and later. */
  show(track: MediaStreamTrack | undefined) {
    this.track = track ?? null;
    for (const connection of this.connections.values())
      connection.getSenders()[0]?.replaceTrack(this.track).catch(this.failureOf(connection));
  }

  offer(peer: string) {
    const connection = this.connect(peer);
    connection.addTransceiver(this.track ?? "video", { direction: "sendonly" });
    this.describe(peer, connection).catch(this.failureOf(connection));
  }

  /** A connection runs its steps in order, so a candidate waits for the description before it. */
  take(peer: string, { description, candidate }: Signal) {
    const isOffer = description?.type === "offer";
    if (isOffer) this.dropAll(); // A viewer has one camera, though its socket may be new.
    const connection = isOffer ? this.connect(peer) : this.connections.get(peer);
    if (!connection) return;
    // One address that this device cannot use spoils no other.
    if (candidate) connection.addIceCandidate(candidate).catch(() => {});
    if (!description) return;
    connection
      .setRemoteDescription(description)
      .then(() => (isOffer ? this.describe(peer, connection) : undefined))
      .catch(this.failureOf(connection));
  }

  drop(peer: string) {
    const connection = this.connections.get(peer);
    if (connection?.getReceivers()[0]?.track === this.received.peek()) {
      this.received.value = undefined;
    }
    connection?.close();
    this.connections.delete(peer);
    this.count.value = this.connections.size;
    this.hasFailed.value = false;
  }

  dropAll() {
    for (const peer of this.connections.keys()) this.drop(peer);
  }

  private connect(peer: string) {
    this.drop(peer);
    const connection = new RTCPeerConnection();
    connection.onicecandidate = ({ candidate }) =>
      candidate && this.signal(peer, { candidate: candidate.toJSON() });
    connection.ontrack = ({ track }) => (this.received.value = track);
    connection.onconnectionstatechange = () =>
      (this.hasFailed.value = connection.connectionState === "failed");
    this.connections.set(peer, connection);
    this.count.value = this.connections.size;
    return connection;
  }

  private async describe(peer: string, connection: RTCPeerConnection) {
    await connection.setLocalDescription();
    this.signal(peer, { description: connection.localDescription?.toJSON() });
  }

  private failureOf(connection: RTCPeerConnection) {
    return () => {
      if (connection.signalingState !== "closed") this.hasFailed.value = true;
    };
  }
}
