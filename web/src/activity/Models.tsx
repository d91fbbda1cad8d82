import { api, data, type Schemas } from "../api/client";
import { useResource } from "../api/resource";
import { counted, dayOf, dotted, seconds } from "../format";
import { Fold, Row, Rows, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Prose } from "../ui/Prose";
import { Badge } from "../ui/States";

type Usage = Schemas["DayUsage"];

export function Models() {
  const health = useResource(() => data(api.GET("/api/models")), 5000);
  const usage = useResource(() => data(api.GET("/api/usage")), 30_000);
  return (
    <>
      <Section title="Health" note="The quickest model that is well is asked first.">
        <Loaded from={health}>
          {({ items }) => (
            <Rows none="No model has been asked anything yet.">
              {items.map((model) => (
                <Health key={model.model} model={model} />
              ))}
            </Rows>
          )}
        </Loaded>
      </Section>
      <Section title="Tokens by day" note="The last 30 days.">
        <Loaded from={usage}>{({ items }) => <Days usage={items} />}</Loaded>
      </Section>
    </>
  );
}

function Health({ model }: { model: Schemas["ModelHealth"] }) {
  const facts = [
    model.first_token_seconds && `First word in ${seconds(model.first_token_seconds)}`,
    model.token_limit && `takes ${counted(model.token_limit, "token")}`,
  ];
  const note = model.error ? <Prose text={model.error} /> : dotted(facts);
  return (
    <Row title={model.model} note={note}>
      {model.retired ? (
        <Badge>Retired</Badge>
      ) : model.rest_seconds ? (
        <Badge tone="warn">Resting {seconds(Math.max(1, model.rest_seconds))}</Badge>
      ) : model.failure ? (
        <Badge tone="bad">Last call failed</Badge>
      ) : (
        <Badge tone="good">Well</Badge>
      )}
    </Row>
  );
}

const total = (usage: Usage[]) =>
  usage.reduce((sum, each) => sum + each.input_tokens + each.output_tokens, 0);

function Days({ usage }: { usage: Usage[] }) {
  const days = [...new Set(usage.map((each) => each.day))].map(
    (day) => [day, usage.filter((each) => each.day === day)] as const,
  );
  const most = Math.max(1, ...days.map(([, parts]) => total(parts)));
  return (
    <Rows none="No tokens have been used.">
      {days.map(([day, parts]) => (
        <Fold
          key={day}
          summary={
            <span class="progress">
              <span>{dayOf(`${day}T12:00`)}</span>
              <span>
                {parts.some((each) => each.estimated) && "about "}
                {total(parts).toLocaleString()}
              </span>
              <progress aria-hidden value={total(parts)} max={most} />
            </span>
          }
        >
          {parts.map((each) => (
            <Row
              key={each.model + each.purpose}
              title={each.model}
              note={`${each.purpose} · ${counted(each.calls, "call")} · ${each.input_tokens.toLocaleString()} in · ${each.output_tokens.toLocaleString()} out`}
            />
          ))}
        </Fold>
      ))}
    </Rows>
  );
}
