import { toolTitle } from "../activity/toolTitle";
import { api, data, type Schemas } from "../api/client";
import { usePages, useResource } from "../api/resource";
import { counted, dateOf } from "../format";
import { Button } from "../ui/Button";
import { Fold, Row, Rows, Section } from "../ui/Layout";
import { Loaded, LoadedList } from "../ui/Loaded";
import { Prose } from "../ui/Prose";
import { Badge, type Status, StatusBadge } from "../ui/States";

type ToolServer = Schemas["ToolServer"];

const STATES: Record<ToolServer["status"], Status> = {
  ready: ["good", "Ready"],
  starting: ["warn", "Starting"],
  down: ["bad", "Down"],
  off: ["plain", "Off"],
};
const TIERS = { auto: "Runs unasked", confirm: "Asks first", blocked: "Blocked" };
const EFFECTS = { read: "Reads", write: "Changes things", destructive: "May destroy things" };

const troubleFirst = (a: ToolServer, b: ToolServer) =>
  Number(b.status === "down") - Number(a.status === "down");

export function Tools() {
  const servers = usePages(
    (query) => data(api.GET("/api/tool-servers", { params: { query } })),
    5000,
  );
  return (
    <>
      <AlwaysAllowed />
      <Section
        title="Tool servers"
        note={<Prose text="Add any MCP server with `iriis tools add`." />}
      >
        <LoadedList from={servers} empty={<p class="card row muted">No worker has started yet.</p>}>
          {(items) => (
            <div class="card">
              {items.toSorted(troubleFirst).map((server) => (
                <Server key={server.name} {...server} />
              ))}
            </div>
          )}
        </LoadedList>
      </Section>
    </>
  );
}

function Server({ name, status, detail, tools }: ToolServer) {
  const row = (
    <Row title={name} note={detail ? <Prose text={detail} /> : counted(tools.length, "tool")}>
      <StatusBadge of={STATES[status]} />
    </Row>
  );
  if (!tools.length) return row;
  return (
    <Fold summary={row}>
      {tools.map((tool) => (
        <Row key={tool.name} title={<code>{tool.own_name}</code>} note={EFFECTS[tool.effect]}>
          <Badge>{TIERS[tool.tier]}</Badge>
        </Row>
      ))}
    </Fold>
  );
}

function AlwaysAllowed() {
  const allowed = useResource(() => data(api.GET("/api/allowed-tools")));
  const revoke = (tool: string) =>
    api.DELETE("/api/allowed-tools/{tool}", { params: { path: { tool } } }).finally(allowed.load);
  return (
    <Section title="Always allowed" note="Tools that you told Iriis not to ask about.">
      <Loaded from={allowed}>
        {({ items }) => (
          <Rows>
            {items.map(({ tool, created }) => (
              <Row key={tool} title={toolTitle(tool)} note={`Since ${dateOf(created)}`}>
                <Button label={`Revoke ${toolTitle(tool)}`} onClick={() => revoke(tool)}>
                  Revoke
                </Button>
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}
