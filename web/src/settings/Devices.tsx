import { Plus, QrCode } from "lucide-preact";
import { api, data, type Schemas } from "../api/client";
import { type Resource, useResource } from "../api/resource";
import { clearShelf } from "../files/shelf";
import { briefly, dateOf } from "../format";
import { keep, keysUnder } from "../storage";
import { Button } from "../ui/Button";
import { askFirst, DialogForm, openDialog } from "../ui/dialogs";
import { Field } from "../ui/Form";
import { Row, Rows, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Secret } from "../ui/Secret";
import { Badge } from "../ui/States";
import { Desktops } from "./Desktops";
import { HttpsHelp, Pairing } from "./Pairing";
import { Revoke } from "./Revoke";
import { Webhooks } from "./Webhooks";

type Key = Schemas["KeyInfo"];
type Keys = Resource<{ items: Key[] }>;

export function Devices() {
  const keys = useResource(() => data(api.GET("/api/keys")), 3000);
  return (
    <>
      {!isSecureContext && (
        <HttpsHelp>
          This connection is not secure. Others on the network could read it, and the browser allows
          no camera, microphone, notifications or installing.
        </HttpsHelp>
      )}
      <Section
        title="Devices"
        note="Signed-in browsers."
        action={
          <Button icon={QrCode} onClick={() => openDialog("Pair a device", <Pairing />)}>
            Pair a device
          </Button>
        }
      >
        <KeyList keys={keys} kind="device" />
      </Section>
      <Desktops />
      <Section
        title="Keys"
        note="For programs that use the API."
        action={
          <Button icon={Plus} onClick={() => addKey(keys)}>
            New key
          </Button>
        }
      >
        <KeyList keys={keys} kind="key" />
      </Section>
      <Webhooks />
    </>
  );
}

function KeyList({ keys, kind }: { keys: Keys; kind: Key["kind"] }) {
  return (
    <Loaded from={keys}>
      {({ items }) => {
        const shown = items
          .filter((key) => key.kind === kind)
          .sort((a, b) => Number(b.current) - Number(a.current));
        return (
          <Rows>
            {shown.map((key) => (
              <KeyRow key={key.id} info={key} keys={keys} />
            ))}
          </Rows>
        );
      }}
    </Loaded>
  );
}

function KeyRow({
  info: { id, name, created, last_used, current },
  keys,
}: {
  info: Key;
  keys: Keys;
}) {
  const revoke = () =>
    api.DELETE("/api/keys/{key}", { params: { path: { key: id } } }).then(keys.load);
  const used = last_used ? `last used ${briefly(last_used)}` : "not used yet";
  return (
    <Row
      title={
        <>
          {name} {current && <Badge>This device</Badge>}
        </>
      }
      note={`Added ${dateOf(created)} · ${used}`}
    >
      {current ? (
        <Button onClick={signOut}>Sign out</Button>
      ) : (
        <Revoke name={name} onRevoke={revoke} />
      )}
    </Row>
  );
}

function signOut() {
  askFirst(
    "Sign out?",
    "Drafts and unsent messages on this device are deleted. Signing in again takes a new link.",
    "Sign out",
    async () => {
      await api.POST("/api/sign-out");
      for (const key of keysUnder("")) keep(key, undefined);
      await clearShelf();
      location.replace("/");
    },
  );
}

function addKey(keys: Keys) {
  async function add(name: string) {
    const { key } = await data(api.POST("/api/keys", { body: { name } }));
    void keys.load();
    openDialog(
      "Your new key",
      <>
        <p>Copy it now. It is shown only this once.</p>
        <Secret text={key} label="Copy the key" />
      </>,
    );
  }
  openDialog(
    "New key",
    <DialogForm action="Create" onSubmit={(field) => add(field("name"))}>
      <Field label="What is it for?" name="name" maxLength={200} required />
    </DialogForm>,
  );
}
