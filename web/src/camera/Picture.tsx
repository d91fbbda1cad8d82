import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { amountOf, type Percept } from "./messages";
import type { CameraSession } from "./session";

/** The video and its overlays share one box of the picture's shape, so they cannot drift apart. */
export function Picture({ session }: { session: CameraSession }) {
  const video = useRef<HTMLVideoElement>(null);
  const ratio = useSignal(16 / 9);
  const track = session.isViewer ? session.peers.received.value : session.lens.track.value;
  const isMirrored = session.lens.facesOwner;

  useLayoutEffect(() => {
    session.frames.video = video.current;
    if (video.current) video.current.srcObject = track ? new MediaStream([track]) : null;
  }, [track]);

  function measure() {
    const { videoWidth = 0, videoHeight = 0 } = video.current ?? {};
    if (videoHeight) ratio.value = videoWidth / videoHeight;
  }

  return (
    <div class="stage">
      <div class={`scene ${ratio.value < 1 ? "tall" : "wide"}`} style={{ "--ratio": ratio.value }}>
        <video
          ref={video}
          class={isMirrored ? "mirrored" : ""}
          aria-label="The camera's view"
          autoplay
          muted
          playsInline
          onResize={measure}
        />
        <Overlays session={session} isMirrored={isMirrored} />
      </div>
    </div>
  );
}

function Overlays({ session, isMirrored }: { session: CameraSession; isMirrored: boolean }) {
  const percept = session.percept.value;
  if (!percept) return null;
  const across = (x: number) => (isMirrored ? 1 - x : x);
  const share = (amount: number) => `${amount * 100}%`;
  const place = (x: number, y: number) => ({ "--x": share(x), "--y": share(y) });
  const { dial } = percept;
  return (
    <div class="overlays" aria-hidden>
      {boxesOf(percept).map(({ kind, label, box: [left, top, right, bottom] }, number) => (
        <div key={number} class={kind} style={place(Math.min(across(left), across(right)), top)}>
          <i style={{ width: share(right - left), height: share(bottom - top) }} />
          <bdi>{label}</bdi>
        </div>
      ))}
      {dial && (
        <div class="needle" style={place(across(dial.centre[0]), dial.centre[1])}>
          <svg aria-hidden="true">
            <line
              x1={share(across(dial.centre[0]))}
              y1={share(dial.centre[1])}
              x2={share(across(dial.tip[0]))}
              y2={share(dial.tip[1])}
            />
            <circle cx={share(across(dial.centre[0]))} cy={share(dial.centre[1])} r={6} />
          </svg>
          <bdi>{amountOf({ ...dial, value: rounded(dial) })}</bdi>
        </div>
      )}
    </div>
  );
}

function boxesOf({ detections = [], lines = [], digits, dial }: Percept) {
  // Labels on a dial's own numbers would only hide them.
  const shown = dial ? lines.filter(({ text }) => /\p{L}{4}/u.test(text)) : lines;
  return [
    ...detections.map(({ label, box }) => ({ kind: "thing", label, box })),
    ...shown.map(({ text, box }) => ({ kind: "writing", label: text, box })),
    ...(digits ? [{ kind: "digits", label: digits.text, box: digits.box }] : []),
  ];
}

/** A needle is read to a hundredth of its scale, at best. */
function rounded({ value, scale }: NonNullable<Percept["dial"]>): number {
  const places = Math.ceil(2 - Math.log10(Math.abs(scale.maximum - scale.minimum)));
  return Number(value.toFixed(Math.min(Math.max(places, 0), 6)));
}
