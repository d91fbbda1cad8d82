import { browserZone, changeSetup, type Setup, setup } from "../setup/setup";
import { THEMES, theme } from "../shell/theme";
import { Button } from "../ui/Button";
import { DialogForm, openDialog } from "../ui/dialogs";
import { Choice, Field } from "../ui/Form";
import { Row, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Prose } from "../ui/Prose";

const spaced = (zone: string) => zone.replaceAll("_", " ");

export function General() {
  return (
    <>
      <Section title="Appearance" note="On this device.">
        <Choice
          label="Theme"
          options={THEMES}
          value={theme.value}
          onChange={(to) => (theme.value = to)}
        />
      </Section>
      <Section title="Time zone" note="What Iriis means by “today” and “at six”.">
        <Loaded from={setup}>{(state) => <Zone state={state} />}</Loaded>
      </Section>
      {setup.value.value && <p class="muted">Iriis {setup.value.value.version}</p>}
    </>
  );
}

function Zone({ state: { timezone, timezone_locked: locked } }: { state: Setup }) {
  const differs = timezone !== browserZone && !locked;
  return (
    <div class="card">
      <Row title={spaced(timezone)} note={locked && <Prose text="Set by `IRIIS_TIMEZONE`." />}>
        {!locked && <Button onClick={() => choose(timezone)}>Change</Button>}
      </Row>
      {differs && (
        <Row title={spaced(browserZone)} note="Where this device is.">
          <Button onClick={() => changeSetup({ timezone: browserZone })}>Use it</Button>
        </Row>
      )}
    </div>
  );
}

function choose(current: string) {
  const save = (timezone: string) => changeSetup({ timezone });
  openDialog(
    "Time zone",
    <DialogForm action="Save" onSubmit={(field) => save(field("zone"))}>
      <Field label="Region and city" name="zone" list="zones" placeholder={current} required />
      <datalist id="zones">
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </DialogForm>,
  );
}
