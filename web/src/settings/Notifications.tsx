import { api, data } from "../api/client";
import { useResource } from "../api/resource";
import { Failures, TestNotification } from "../notifications/Deliveries";
import { PushDevices } from "../notifications/PushDevices";
import { Row, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Prose } from "../ui/Prose";
import { Badge } from "../ui/States";
import { Telegram } from "./Telegram";

const STATUSES = {
  off: <Badge>Off</Badge>,
  untried: <Badge>Not tried yet</Badge>,
  working: <Badge tone="good">Working</Badge>,
  failing: <Badge tone="bad">Failing</Badge>,
};

export function Notifications() {
  return (
    <>
      <PushDevices />
      <Ntfy />
      <Telegram />
      <TestNotification />
      <Failures />
    </>
  );
}

function Ntfy() {
  const channels = useResource(() => data(api.GET("/api/channels")), 3000);
  return (
    <Section title="ntfy" note="With the ntfy app, a call can keep a locked Android phone ringing.">
      <Loaded from={channels}>
        {({ items }) => {
          const ntfy = items.find((each) => each.name === "ntfy");
          return (
            <div class="card">
              {ntfy && <Row title={<Prose text={ntfy.detail} />}>{STATUSES[ntfy.status]}</Row>}
            </div>
          );
        }}
      </Loaded>
    </Section>
  );
}
