import { useSignal } from "@preact/signals";
import { Camera, CameraOff, Eye, SlidersHorizontal, SwitchCamera, X } from "lucide-preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { poll } from "../api/waiting";
import { Button } from "../ui/Button";
import { Prose } from "../ui/Prose";
import { Empty, Notice, Spinner } from "../ui/States";
import { keepScreenOn } from "../voice/wakeLock";
import { Picture } from "./Picture";
import { Said } from "./Said";
import { Sheet } from "./Sheet";
import { Step } from "./Step";
import type { CameraSession } from "./session";
import { Talk } from "./Talk";

// For a question that is answered on another device.
const POLL_MS = 3000;
const NO_ROUTE =
  "The picture cannot get here. It goes straight between the devices, so put both on the same " +
  "network or VPN.";

interface Props {
  session: CameraSession;
  onClose: () => void;
}

export function Viewfinder({ session, onClose }: Props) {
  const { isViewer, lens, peers } = session;
  const isOn = session.isOn.value;
  const hasSheet = useSignal(false);

  useLayoutEffect(() => {
    const over = new AbortController();
    const stop = () => session.stop();
    addEventListener("pagehide", stop, over);
    if (!isViewer)
      document.addEventListener("visibilitychange", () => document.hidden && stop(), over);
    return () => {
      over.abort();
      stop();
    };
  }, []);
  useEffect(() => (isViewer ? undefined : poll(session.conversation.refresh, POLL_MS)), []);
  useEffect(() => (isOn ? keepScreenOn() : undefined), [isOn]);

  const problem = session.problem.value || (isViewer && peers.hasFailed.value && NO_ROUTE);
  return (
    <main class="screen viewfinder">
      <h1 class="unseen" tabIndex={-1} ref={focus}>
        Camera
      </h1>
      <Picture session={session} />
      <header>
        <Button class="disc" icon={X} label="Close the camera" onClick={onClose} />
        <div class="tags" role="status">
          {isOn && <Tags session={session} />}
        </div>
        {isOn && lens.canSwitch && (
          <Button
            class="disc"
            icon={SwitchCamera}
            label="Switch camera"
            onClick={() => lens.switch()}
          />
        )}
        {isOn && !isViewer && (
          <Button
            class="disc"
            icon={SlidersHorizontal}
            label="Options"
            onClick={() => (hasSheet.value = true)}
          />
        )}
      </header>
      <div class="guide">{isOn && <Step session={session} />}</div>
      {!isOn && <Off session={session} />}
      {/* Hidden rather than removed, so that a half-typed question stays. */}
      <footer hidden={!isOn}>
        <Said session={session} />
        {isOn && problem && <Notice tone="bad">{problem}</Notice>}
        {!isViewer && <Talk session={session} />}
      </footer>
      {hasSheet.value && <Sheet session={session} onClose={() => (hasSheet.value = false)} />}
    </main>
  );
}

const focus = (element: HTMLElement | null) => element?.focus();

function Tags({ session }: { session: CameraSession }) {
  const { isViewer, peers } = session;
  const watching = peers.count.value;
  if (!session.isReady.value) {
    return (
      <span>
        <Spinner /> Connecting
      </span>
    );
  }
  const company = isViewer
    ? watching
      ? "Watching"
      : "Waiting for the camera"
    : watching > 0 && `${watching} watching`;
  return (
    <>
      {company && (
        <span>
          <Eye aria-hidden /> {company}
        </span>
      )}
      {session.state.value?.coach && <span>Coach</span>}
    </>
  );
}

function Off({ session }: { session: CameraSession }) {
  const { isViewer } = session;
  const problem = session.problem.value;
  return (
    <div class="off">
      <Empty icon={CameraOff} title={isViewer ? "Nothing to watch" : "The camera is off"}>
        <p role={problem ? "alert" : undefined}>
          <Prose text={problem || "It stops whenever this page is hidden."} />
        </p>
        <Button kind="primary" icon={isViewer ? Eye : Camera} onClick={() => void session.start()}>
          {problem ? "Try again" : "Resume"}
        </Button>
      </Empty>
    </div>
  );
}
