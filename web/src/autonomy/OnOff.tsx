import { useEffect } from "preact/hooks";
import { Row } from "../ui/Layout";
import { Prose } from "../ui/Prose";
import { Switch } from "../ui/Switch";
import { noteOffered } from "./Offer";

const TITLE = "Let Iriis act on its own";
const EXPLAINED =
  "It wakes now and then to think, and may write to you, call you or work on a project. " +
  "That uses your model, within a daily budget. What cannot be undone waits for your approval.";

interface Props {
  on: boolean;
  locked: boolean;
  onChange: (on: boolean) => Promise<unknown>;
}

export function OnOff({ on, locked, onChange }: Props) {
  useEffect(noteOffered, []);
  const lock = locked ? " Set by `IRIIS_AUTONOMY`." : "";
  return (
    <Row title={TITLE} note={<Prose text={EXPLAINED + lock} />}>
      <Switch label={TITLE} on={on} disabled={locked} onChange={onChange} />
    </Row>
  );
}
