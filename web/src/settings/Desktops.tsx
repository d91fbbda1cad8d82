import { Monitor } from "lucide-preact";
import { api, data, type Schemas } from "../api/client";
import { useResource } from "../api/resource";
import { briefly } from "../format";
import { Button } from "../ui/Button";
import { DialogForm, openDialog } from "../ui/dialogs";
import { Field } from "../ui/Form";
import { Row, Rows, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Secret } from "../ui/Secret";
import { Badge } from "../ui/States";
import { Revoke } from "./Revoke";

type Desktop = Schemas["DesktopInfo"];
type Reload = () => unknown;

export function Desktops() {
  const desktops = useResource(() => data(api.GET("/api/desktops")), 3000);
  return (
    <Section
      title="Desktops"
      note="Computers that lend Iriis their files, shell and tools."
      action={
        <Button icon={Monitor} onClick={() => connect(desktops.load)}>
          Connect a desktop
        </Button>
      }
    >
      <Loaded from={desktops}>
        {({ items }) => (
          <Rows>
            {items.map((desktop) => (
              <DesktopRow key={desktop.id} desktop={desktop} reload={desktops.load} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}

function DesktopRow({ desktop, reload }: { desktop: Desktop; reload: Reload }) {
  const { id, name, online } = desktop;
  const revoke = () =>
    api.DELETE("/api/keys/{key}", { params: { path: { key: id } } }).then(reload);
  return (
    <Row
      title={
        <>
          {name} {online ? <Badge tone="good">Online</Badge> : <Badge>Offline</Badge>}
        </>
      }
      note={noteOf(desktop)}
    >
      <Revoke name={name} effect="It is cut off at once, and its tools go." onRevoke={revoke} />
    </Row>
  );
}

function noteOf({ online, seen, system, servers }: Desktop) {
  if (!seen) return "Not connected yet";
  if (!online) return `${system} · last seen ${briefly(seen)}`;
  const names = servers.map(({ name, status }) =>
    status === "ready" ? name : `${name} (${status})`,
  );
  return `${system} · ${names.join(", ") || "no tools"}`;
}

function connect(reload: Reload) {
  async function add(name: string) {
    const { key } = await data(api.POST("/api/keys", { body: { name, kind: "desktop" } }));
    void reload();
    const command = `iriis desktop --url ${location.origin} --folder ~/Documents --new-key`;
    openDialog(
      `Connect “${name}”`,
      <>
        <p>Install Iriis on that computer and run this, with the folder that it may use.</p>
        <Secret text={command} label="Copy the command" />
        <p>It asks for this key, which is shown only this once.</p>
        <Secret text={key} label="Copy the key" />
      </>,
    );
  }
  openDialog(
    "Connect a desktop",
    <DialogForm action="Continue" onSubmit={(field) => add(field("name"))}>
      <Field label="What is the computer called?" name="name" maxLength={200} required />
    </DialogForm>,
  );
}
