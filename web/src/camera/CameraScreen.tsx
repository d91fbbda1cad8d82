import "../styles/camera.css";
import { signal } from "@preact/signals";
import { Camera, Eye } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { unavailable } from "../media";
import { chatLink, route } from "../shell/route";
import { TabbedScreen } from "../shell/Screen";
import { Button } from "../ui/Button";
import { Empty, Notice } from "../ui/States";
import { Instruments } from "./Instruments";
import { Manuals } from "./Manuals";
import { CONVERSATION } from "./messages";
import { Procedures } from "./Procedures";
import { Records } from "./Records";
import { CameraSession } from "./session";
import { Viewfinder } from "./Viewfinder";

/** Only a tap sets it. It is not in the address, so a link or a reload opens no camera. */
const current = signal<CameraSession | undefined>(undefined);

function open({ isViewer }: { isViewer: boolean }) {
  close();
  current.value = new CameraSession(isViewer);
  void current.value.start();
}

function close() {
  current.peek()?.stop();
  current.value = undefined;
}

/** `#/camera`. */
export function CameraScreen() {
  useLayoutEffect(() => close, [route.value.rest]);
  if (current.value) return <Viewfinder session={current.value} onClose={close} />;
  return (
    <TabbedScreen title="Camera" pages={{ Live, Procedures, Instruments, Manuals, Records }} />
  );
}

function Live() {
  return (
    <div class="camera-start">
      <Empty icon={Camera} title="Show Iriis what you see">
        <p>
          Ask about it, have a gauge read, or be guided through a procedure. A picture goes to your
          vision model whenever Iriis looks.
        </p>
      </Empty>
      {unavailable("camera") ? (
        <Notice tone="warn">{unavailable("camera")}</Notice>
      ) : (
        <Button kind="primary" icon={Camera} onClick={() => open({ isViewer: false })}>
          Start the camera
        </Button>
      )}
      <Button icon={Eye} onClick={() => open({ isViewer: true })}>
        Watch another device
      </Button>
      <a href={chatLink(CONVERSATION)}>Earlier questions and answers</a>
    </div>
  );
}
