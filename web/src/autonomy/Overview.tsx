import { useLoading } from "../api/resource";
import { ownerTime, zoneNote } from "../schedule/times";
import { Row, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Badge, Notice } from "../ui/States";
import { Limits } from "./Limits";
import { OnOff } from "./OnOff";
import { Plan } from "./Plan";
import { autonomy, changeAutonomy, type State } from "./state";

export function Overview() {
  useLoading(autonomy, 3000);
  return (
    <Loaded from={autonomy}>
      {(state) => (
        <>
          {state.on && state.halted && (
            <Notice tone="warn" action={<a href="#/settings/models">Models</a>}>
              {`Iriis has stopped thinking on its own until a model works again. ${state.halted}`}
            </Notice>
          )}
          <div class="card">
            <OnOff on={state.on} locked={state.locked} onChange={(on) => changeAutonomy({ on })} />
            <NextWake state={state} />
          </div>
          {(state.on || state.plan) && (
            <Section title="Today’s plan">
              <div class="card padded">
                {state.plan ? (
                  <Plan text={state.plan} />
                ) : (
                  <p class="muted">None yet. Iriis makes one when it first wakes each day.</p>
                )}
              </div>
            </Section>
          )}
          <Limits state={state} />
        </>
      )}
    </Loaded>
  );
}

function NextWake({ state }: { state: State }) {
  const { next_wake: at, resting } = state;
  if (!at) return null;
  const time = new Date(at).getTime() <= Date.now() ? "Any moment now" : ownerTime(at);
  return (
    <Row title="Next wake" note={[time, zoneNote()].filter(Boolean).join(". ")}>
      {resting ? (
        <Badge>Resting</Badge>
      ) : (
        state.tokens >= state.daily_tokens && <Badge tone="warn">Budget used up</Badge>
      )}
    </Row>
  );
}
