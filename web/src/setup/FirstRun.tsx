import { useSignal } from "@preact/signals";
import { useLoading } from "../api/resource";
import { OnOff } from "../autonomy/OnOff";
import { autonomy, changeAutonomy } from "../autonomy/state";
import { Button } from "../ui/Button";
import { Section } from "../ui/Layout";
import { Doorway } from "./Doorway";
import { LocalModel } from "./LocalModel";
import { ProviderForm } from "./ProviderForm";
import { changeSetup, type Setup } from "./setup";

export function FirstRun({ state }: { state: Setup }) {
  useLoading(autonomy);
  const stored = autonomy.value.value;
  // Kept until the end, or it would wake with no model to think with.
  const wanted = useSignal<boolean | undefined>(undefined);
  async function finish() {
    if (wanted.value !== undefined) await changeAutonomy({ on: wanted.value });
    await changeSetup({ done: true });
  }
  return (
    <Doorway title="Welcome to Iriis">
      <p>First, choose whether it does more than you ask. You can change this under Autonomy.</p>
      <div class="card">
        <OnOff
          on={wanted.value ?? stored?.on ?? false}
          locked={stored?.locked ?? false}
          onChange={async (on) => (wanted.value = on)}
        />
      </div>
      <p>
        Then choose the model that it thinks with: a hosted one, or the local one, which needs no
        key. You can change this in Settings.
      </p>
      <div class="models-offered">
        {!state.models_locked && (
          <Section
            title="A hosted model"
            note="Faster and more able. Several have a free allowance."
          >
            <div class="card padded">
              <ProviderForm onSaved={finish} />
            </div>
          </Section>
        )}
        <Section
          title="The local model"
          note="Nothing goes to a provider, but it is small and slow."
        >
          <div class="card padded stack">
            <LocalModel local={state.local} />
            <div class="buttons">
              <Button onClick={finish}>Go on with the local model</Button>
            </div>
          </div>
        </Section>
      </div>
      <p class="muted">Your time zone is {state.timezone.replaceAll("_", " ")}.</p>
    </Doorway>
  );
}
