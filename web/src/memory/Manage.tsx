import { Download } from "lucide-preact";
import { changeSetup, type Setup, setup } from "../setup/setup";
import { Row, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Prose } from "../ui/Prose";
import { Switch } from "../ui/Switch";
import { Import } from "./Import";

const SWITCHES = {
  learning: ["Learning", "Iriis learns from your conversations, and tidies its memory at night."],
  journal: ["Journal", "Iriis sums up each sitting, and starts the next from that day’s."],
} as const;

export function Manage() {
  return (
    <>
      <Section title="Remembering" note="Items and past sittings stay when these are off.">
        <Loaded from={setup}>
          {(state) => (
            <div class="card">
              <Setting name="learning" state={state} />
              <Setting name="journal" state={state} />
            </div>
          )}
        </Loaded>
      </Section>
      <Import />
      <Section title="Export">
        <div class="card">
          <Row
            title="Every exchange"
            note="Your messages, the replies, and which ones you corrected, as JSON Lines."
          >
            <a class="button plain" href="/api/export" download>
              <Download aria-hidden /> Download
            </a>
          </Row>
        </div>
      </Section>
    </>
  );
}

function Setting({ name, state }: { name: keyof typeof SWITCHES; state: Setup }) {
  const [title, note] = SWITCHES[name];
  const { on, locked } = state[name];
  const lock = locked ? ` Set by \`IRIIS_${name.toUpperCase()}\`.` : "";
  return (
    <Row title={title} note={<Prose text={note + lock} />}>
      <Switch
        label={title}
        on={on}
        disabled={locked}
        onChange={(to) => changeSetup({ [name]: to })}
      />
    </Row>
  );
}
