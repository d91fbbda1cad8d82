import { useSignal } from "@preact/signals";
import { FileText, Film, History, Play } from "lucide-preact";
import { useLoading } from "../api/resource";
import { counted } from "../format";
import { Button } from "../ui/Button";
import { DialogTitle, Modal } from "../ui/dialogs";
import { FileButton } from "../ui/FileButton";
import { Field, Select } from "../ui/Form";
import { Row, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Prose } from "../ui/Prose";
import { Notice } from "../ui/States";
import { Switch } from "../ui/Switch";
import { instrumentOptions, instruments, procedures } from "./kit";
import { type FromCamera, LONGEST_WORDS, type Settings, type State } from "./messages";
import { Readings } from "./Readings";
import type { CameraSession } from "./session";
import { useUpload } from "./useUpload";

interface Props {
  session: CameraSession;
  onClose: () => void;
}

/** The camera's options. It outlasts a stop, since a phone hides the page to pick a clip. */
export function Sheet({ session, onClose }: Props) {
  useLoading(procedures);
  useLoading(instruments);
  const question = useSignal("");
  const state = session.state.value;
  const problem = session.problem.value;
  const gaps = new Set([session.hello.value?.problem, session.blindSpot.value]);

  function close() {
    // A field that is removed with the focus in it would not report its change.
    (document.activeElement as HTMLElement | null)?.blur();
    onClose();
  }
  const act = (message: FromCamera) => session.send(message) && close();
  const clip = useUpload((file) => session.review(file, question.value).then(close));

  return (
    <Modal label="Options" class="dialog sheet" onClose={close} focusesField={false}>
      <div class="stack">
        <DialogTitle title="Options" onClose={close} />
        {problem && <Notice tone="bad">{problem}</Notice>}
        {state && <Choices state={state} set={(part) => session.send({ type: "set", ...part })} />}
        <Section title="Procedures">
          <Loaded from={procedures}>
            {(all) =>
              all.length ? (
                all.map(({ id, title, steps }) => (
                  <Row key={id} title={<bdi>{title}</bdi>} note={counted(steps.length, "step")}>
                    <Button
                      icon={Play}
                      label={`Start ${title}`}
                      onClick={() => act({ type: "begin", procedure: id })}
                    >
                      Start
                    </Button>
                  </Row>
                ))
              ) : (
                <p class="muted">
                  None yet. <a href="#/camera/procedures">Close the camera and add one.</a>
                </p>
              )
            }
          </Loaded>
          {state?.run && (
            <Button icon={FileText} onClick={() => act({ type: "report" })}>
              Make a report
            </Button>
          )}
        </Section>
        <Section title="Review">
          <Field
            label="What to look for"
            placeholder="Optional"
            dir="auto"
            maxLength={LONGEST_WORDS}
            onInput={(event) => (question.value = event.currentTarget.value)}
          />
          <div class="buttons">
            <Button
              icon={History}
              onClick={() => act({ type: "review", question: question.value })}
            >
              The last 90 seconds
            </Button>
            <FileButton icon={Film} accept="video/*" {...clip.button}>
              A clip
            </FileButton>
          </div>
          {clip.status}
        </Section>
        {state && state.readings.length > 0 && (
          <Section title="Latest readings">
            <Readings readings={state.readings} />
          </Section>
        )}
        {[...gaps].map(
          (gap) =>
            gap && (
              <small key={gap}>
                <Prose text={gap} />
              </small>
            ),
        )}
      </div>
    </Modal>
  );
}

function Choices({ state, set }: { state: State; set: (part: Settings) => unknown }) {
  const { goal, coach, notice, instrument } = state;
  const options = instrumentOptions();
  return (
    <>
      <Field
        label="Goal"
        placeholder="What you are working on"
        dir="auto"
        enterKeyHint="done"
        maxLength={LONGEST_WORDS}
        defaultValue={goal}
        onChange={(event) => set({ goal: event.currentTarget.value })}
      />
      <Row title="Coach" note="Keeps looking, and speaks up if something is wrong.">
        <Switch label="Coach" on={coach} onChange={async (on) => set({ coach: on })} />
      </Row>
      <Row title="Notice writing" note="Answers a question that is held up to it.">
        <Switch label="Notice writing" on={notice} onChange={async (on) => set({ notice: on })} />
      </Row>
      {options.length > 1 && (
        <Select
          key={instrument?.id}
          label="Instrument"
          name="instrument"
          initial={instrument?.id ?? ""}
          options={options}
          onChange={(id) => set({ instrument: id || null })}
        />
      )}
    </>
  );
}
