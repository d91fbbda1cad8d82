import { useSignal } from "@preact/signals";
import { Phone, PhoneOff } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { api, messageOf } from "../api/client";
import { route } from "../shell/route";
import { Button } from "../ui/Button";
import { Modal } from "../ui/dialogs";
import { Notice } from "../ui/States";
import { answer, type Call, ignored } from "./calls";
import { followRinging, forget, leads, ringing } from "./ringing";
import { ring } from "./tone";

/** The ringing screen, over whatever is open. */
export function Incoming() {
  useEffect(followRinging, []);
  const { screen, rest } = route.value;
  const isBeingAnswered = (id: string) => screen === "call" && rest === `${id}/answer`;
  const call = ringing.value.find(({ id }) => !ignored.value.includes(id) && !isBeingAnswered(id));
  return call ? <Ringing key={call.id} call={call} /> : null;
}

function Ringing({ call: { id, reason, again } }: { call: Call }) {
  const problem = useSignal("");
  useEffect(() => (leads.value ? ring() : undefined), [leads.value]);

  const ignore = () => (ignored.value = [...ignored.value, id]);
  const decline = () => api.POST("/api/calls/{id}/decline", { params: { path: { id } } });
  // A toast would lie under this screen.
  const end = (work: Promise<unknown>) =>
    work.then(
      () => forget(id),
      (error) => (problem.value = messageOf(error)),
    );

  return (
    <Modal label="Iriis is calling" class="ringing" onClose={ignore}>
      <div class="call">
        {/* It takes the focus, so that a key meant for the page beneath presses no button. */}
        <div class="caller" tabIndex={-1} autofocus>
          <img src="/icon.svg" alt="" width={88} height={88} />
          <h2>Iriis is calling{again && " again"}</h2>
          <p dir="auto">{reason}</p>
        </div>
        {problem.value && <Notice tone="bad">{problem.value}</Notice>}
        <div class="call-buttons">
          <Button kind="danger" icon={PhoneOff} onClick={() => end(decline())}>
            Decline
          </Button>
          <Button kind="primary" class="answer" icon={Phone} onClick={() => end(answer(id))}>
            Answer
          </Button>
          <Button kind="quiet" onClick={ignore}>
            Ignore
          </Button>
        </div>
      </div>
    </Modal>
  );
}
