import { useSignal } from "@preact/signals";
import { Send as SendIcon } from "lucide-preact";
import { api, data, type Schemas } from "../api/client";
import { useResource } from "../api/resource";
import { momentOf } from "../format";
import { Button } from "../ui/Button";
import { Row, Rows, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Prose } from "../ui/Prose";
import { Badge, Notice, Skeleton } from "../ui/States";

type Send = Schemas["SendOutcome"];

const CHANNELS = { push: "Push", ntfy: "ntfy", telegram: "Telegram", desktop: "Desktop" };
const MOST_FAILURES = 10;

const placeOf = ({ channel, device }: Send) => device ?? CHANNELS[channel];

function Outcome({ send: { status, error } }: { send: Send }) {
  if (status === "pending" || status === "withdrawing") {
    return error ? <Badge tone="warn">Trying again</Badge> : <Badge>Sending</Badge>;
  }
  return error ? <Badge tone="bad">Failed</Badge> : <Badge tone="good">Sent</Badge>;
}

export function TestNotification() {
  const id = useSignal("");
  const send = async () => (id.value = (await data(api.POST("/api/deliveries/test"))).id);
  return (
    <Section
      title="Test"
      note="One notification, by every channel."
      action={
        <Button icon={SendIcon} onClick={send}>
          Send a test
        </Button>
      }
    >
      <div aria-live="polite">{id.value && <TestOutcome key={id.value} id={id.value} />}</div>
    </Section>
  );
}

function TestOutcome({ id }: { id: string }) {
  const read = () => data(api.GET("/api/deliveries/{id}", { params: { path: { id } } }));
  return (
    <Loaded from={useResource(read, 1000)}>
      {({ planned, sends }) => {
        if (!planned) return <Skeleton />;
        if (!sends.length)
          return <Notice tone="warn">No channel is on, so it went nowhere.</Notice>;
        return (
          <div class="card">
            {sends.map((send) => (
              <Row
                key={send.channel + send.target}
                title={placeOf(send)}
                note={send.error && <Prose text={send.error} />}
              >
                <Outcome send={send} />
              </Row>
            ))}
          </div>
        );
      }}
    </Loaded>
  );
}

export function Failures() {
  const query = { failed: true, limit: MOST_FAILURES };
  const failures = useResource(() => data(api.GET("/api/deliveries", { params: { query } })), 3000);
  return (
    <Section title="Recent failures">
      <Loaded from={failures}>
        {({ items }) => (
          <Rows>
            {items.flatMap(({ id, title, created, sends }) =>
              sends
                .filter((send) => send.error)
                .map((send) => (
                  <Row
                    key={id + send.channel + send.target}
                    title={
                      <>
                        <bdi>{title}</bdi> <Outcome send={send} />
                      </>
                    }
                    note={
                      <>
                        <div>{`${placeOf(send)} · ${momentOf(created)}`}</div>
                        <Prose text={send.error ?? ""} />
                      </>
                    }
                  />
                )),
            )}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}
