import { useSignal } from "@preact/signals";
import { Plus } from "lucide-preact";
import { api, data, type Schemas } from "../api/client";
import { useResource } from "../api/resource";
import { briefly } from "../format";
import { Button } from "../ui/Button";
import { DialogForm, openDialog } from "../ui/dialogs";
import { Choice, Field, type Fields, LongField } from "../ui/Form";
import { Row, Rows, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Secret } from "../ui/Secret";
import { Revoke } from "./Revoke";

export function Webhooks() {
  const hooks = useResource(() => data(api.GET("/api/webhooks")), 3000);
  const add = () => openDialog("New webhook", <NewWebhook onAdded={hooks.load} />);
  return (
    <Section
      title="Webhooks"
      note="Each lets another program start one task, or signal one flow."
      action={
        <Button icon={Plus} onClick={add}>
          New webhook
        </Button>
      }
    >
      <Loaded from={hooks}>
        {({ items }) => (
          <Rows>
            {items.map((hook) => (
              <WebhookRow key={hook.id} hook={hook} onRevoked={hooks.load} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}

function WebhookRow({ hook, onRevoked }: { hook: Schemas["Webhook"]; onRevoked: () => unknown }) {
  const { id, name, goal, flow, signal, last_used } = hook;
  const revoke = () =>
    api.DELETE("/api/webhooks/{id}", { params: { path: { id } } }).then(onRevoked);
  const used = last_used ? `last used ${briefly(last_used)}` : "not used yet";
  return (
    <Row title={name} note={`${goal ?? `Signals “${signal}” to ${flow}`} · ${used}`}>
      <Revoke name={name} onRevoke={revoke} />
    </Row>
  );
}

function NewWebhook({ onAdded }: { onAdded: () => unknown }) {
  const kind = useSignal<"task" | "flow">("task");

  async function add(field: Fields) {
    const does =
      kind.value === "task"
        ? { goal: field("goal") }
        : { flow: field("flow"), signal: field("signal") };
    const hook = await data(api.POST("/api/webhooks", { body: { name: field("name"), ...does } }));
    const address = `${hook.url ?? location.origin + hook.path}?key=${hook.secret}`;
    void onAdded();
    openDialog(
      "Your new webhook",
      <>
        <p>Have the other program POST to this address. It is shown only this once.</p>
        <Secret text={address} label="Copy the address" />
      </>,
    );
  }

  return (
    <DialogForm action="Create" onSubmit={add}>
      <Field label="Name" name="name" maxLength={200} required />
      <Choice
        label="What it does"
        options={{ task: "Start a task", flow: "Signal a flow" }}
        value={kind.value}
        onChange={(chosen) => {
          kind.value = chosen;
        }}
      />
      {kind.value === "task" ? (
        <LongField
          label="Goal"
          name="goal"
          hint="What Iriis should do with whatever is sent."
          maxLength={4000}
          required
        />
      ) : (
        <>
          <Field label="Flow" name="flow" maxLength={200} required />
          <Field label="Signal" name="signal" maxLength={200} required />
        </>
      )}
    </DialogForm>
  );
}
