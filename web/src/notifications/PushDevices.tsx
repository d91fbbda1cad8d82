import { api, data } from "../api/client";
import { useResource } from "../api/resource";
import { dateOf } from "../format";
import { HttpsHelp } from "../settings/Pairing";
import { Button } from "../ui/Button";
import { Row, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Badge, Notice } from "../ui/States";
import { type Obstacle, obstacle, ownSubscription, turnOff, turnOn } from "./subscribing";

const EXPLANATIONS = {
  "not installed":
    "On an iPhone or iPad, only an app on the Home Screen gets notifications. Tap Share, then " +
    "Add to Home Screen. Open Iriis from there, sign in, and come back to this page.",
  unsupported:
    "This browser has no push. A private window never has, and iOS needs version 16.4 or later. " +
    "Use another browser, or ntfy.",
  denied:
    "Notifications from Iriis are blocked on this device. Allow them in the browser's settings " +
    "for this site, or on an iPhone in Settings, under Notifications.",
};

async function read() {
  const { items } = await data(api.GET("/api/push/subscriptions"));
  // It is on only while both the browser and the server have the subscription.
  const held = await ownSubscription().catch(() => undefined);
  return {
    own: held && items.find((each) => each.current),
    others: items.filter((each) => !each.current),
    blocked: obstacle(),
  };
}

export function PushDevices() {
  const state = useResource(read, 3000);
  return (
    <Section title="Push" note="Calls, reminders, and replies that come while you are away.">
      <Loaded from={state}>
        {({ own, others, blocked }) => (
          <>
            {blocked && <Explanation of={blocked} />}
            <div class="card">
              <Row
                title={
                  <>
                    This device <Badge tone={own ? "good" : "plain"}>{own ? "On" : "Off"}</Badge>
                  </>
                }
              >
                <Button
                  kind={own || blocked ? "plain" : "primary"}
                  disabled={!!blocked}
                  onClick={() => (own ? turnOff(own) : turnOn()).finally(state.load)}
                >
                  {own ? "Turn off" : "Turn on"}
                </Button>
              </Row>
              {others.map((each) => (
                <Row key={each.id} title={each.name} note={`On since ${dateOf(each.created)}`}>
                  <Button
                    label={`Turn off on ${each.name}`}
                    onClick={() => turnOff(each).finally(state.load)}
                  >
                    Turn off
                  </Button>
                </Row>
              ))}
            </div>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Explanation({ of }: { of: Obstacle }) {
  if (of !== "insecure") return <Notice tone="warn">{EXPLANATIONS[of]}</Notice>;
  return <HttpsHelp>Browsers allow push only on a secure page, and this one is not.</HttpsHelp>;
}
