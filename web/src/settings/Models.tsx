import { Trash2 } from "lucide-preact";
import { api } from "../api/client";
import { LocalModel } from "../setup/LocalModel";
import { PROVIDERS, ProviderForm } from "../setup/ProviderForm";
import { type Setup, setup } from "../setup/setup";
import { Button } from "../ui/Button";
import { askFirst, closeDialog, openDialog } from "../ui/dialogs";
import { Row, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/States";

export function Models() {
  return (
    <Loaded from={setup}>
      {({ obstacle, providers, models_locked, local }) => (
        <>
          {obstacle && !local.in_use && <Notice tone="warn">{obstacle}</Notice>}
          {models_locked && <Notice>Only the models named in `IRIIS_MODELS` are used.</Notice>}
          <Section title="Hosted models" note="With several, Iriis moves on when one fails.">
            <div class="card">
              {providers.map((provider) => (
                <Provider key={provider.name} {...provider} />
              ))}
            </div>
          </Section>
          <Section title="The local model" note="It is used while there is no key.">
            {local.in_use ? (
              <div class="card padded">
                <LocalModel local={local} />
              </div>
            ) : (
              <p class="card row muted">Not in use.</p>
            )}
          </Section>
        </>
      )}
    </Loaded>
  );
}

function Provider({ name, configured, base_url, locked }: Setup["providers"][number]) {
  const title = PROVIDERS[name];
  const edit = () =>
    openDialog(title, <ProviderForm only={name} onSaved={closeDialog} onCancel={closeDialog} />);
  const remove = () =>
    askFirst(`Remove ${title}?`, "Iriis forgets the key and stops using it.", "Remove", () =>
      api.DELETE("/api/providers/{name}", { params: { path: { name } } }).then(setup.load),
    );
  const note = locked ? "Set in the server's environment" : configured ? "Saved" : "No key";
  return (
    <Row title={title} note={base_url ? `${note} · ${base_url}` : note}>
      {configured && !locked && <Button icon={Trash2} label={`Remove ${title}`} onClick={remove} />}
      {!locked && (
        <Button label={`${configured ? "Replace" : "Add key"}: ${title}`} onClick={edit}>
          {configured ? "Replace" : "Add key"}
        </Button>
      )}
    </Row>
  );
}
