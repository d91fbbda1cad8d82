import { Check, SkipForward, Undo2 } from "lucide-preact";
import type { Schemas } from "../api/client";
import { Button } from "../ui/Button";
import { askFirst } from "../ui/dialogs";
import type { CameraSession } from "./session";

/** The step of the procedure that is under way, or else the goal. */
export function Step({ session }: { session: CameraSession }) {
  const { run, goal } = session.state.value ?? {};
  const step = run && !run.ended ? run.steps[run.step] : undefined;
  if (!run || !step) {
    return goal ? (
      <p class="pane goal" dir="auto">
        {goal}
      </p>
    ) : null;
  }
  const move = (to: Schemas["CameraMove"]["to"]) =>
    session.send({ type: "move", to, step: run.step });
  const end = () =>
    askFirst("End this procedure?", "Its photos and readings are kept.", "End", async () =>
      move("end"),
    );
  return (
    <section class="pane step" aria-label="Current step">
      <small>
        Step {run.step + 1} of {run.steps.length} · <bdi>{run.title}</bdi>
      </small>
      <progress aria-label="Steps behind you" value={run.step} max={run.steps.length} />
      <div class="step-words" aria-live="polite" tabIndex={0}>
        <h2 dir="auto">{step.instruction}</h2>
        {step.criteria && (
          <p class="muted">
            Done when: <bdi>{step.criteria}</bdi>
          </p>
        )}
        {run.streak > 0 && <p class="seen">It looks done. One more look will confirm it.</p>}
      </div>
      {!session.isViewer && (
        <div class="buttons">
          <Button kind="quiet" class="apart" onClick={end}>
            End
          </Button>
          {run.step > 0 && <Button icon={Undo2} label="Back" onClick={() => move("back")} />}
          <Button kind="quiet" icon={SkipForward} onClick={() => move("skip")}>
            Skip
          </Button>
          <Button kind="primary" icon={Check} onClick={() => move("done")}>
            Done
          </Button>
        </div>
      )}
    </section>
  );
}
