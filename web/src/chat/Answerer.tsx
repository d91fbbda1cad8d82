import { Users } from "lucide-preact";
import { api, data } from "../api/client";
import { useResource } from "../api/resource";
import { Button } from "../ui/Button";
import { DialogForm, openDialog } from "../ui/dialogs";
import { Select } from "../ui/Form";
import type { Conversation } from "./conversation";

export const stick = (name: string, expert: string | null) =>
  api.PUT("/api/conversations/{name}/expert", { params: { path: { name } }, body: { expert } });

/** Shown only to an owner who has experts. */
export function ChooseAnswerer({ conversation }: { conversation: Conversation }) {
  const experts = useResource(() => data(api.GET("/api/experts"))).value.value?.items;
  if (!experts?.length) return null;
  const { name, state, refresh } = conversation;
  const save = (expert: string) => stick(name, expert || null).then(refresh);
  const choose = () =>
    openDialog(
      "Who answers here?",
      <DialogForm action="Save" onSubmit={(field) => save(field("expert"))}>
        <p class="muted">An expert answers from your next message on, with its own rights.</p>
        <Select
          label="Answered by"
          name="expert"
          initial={state.value?.expert ?? ""}
          options={[["", "Iriis"], ...experts.map((e): [string, string] => [e.name, e.name])]}
        />
      </DialogForm>,
    );
  return <Button icon={Users} label="Choose who answers" onClick={choose} />;
}

export function Answerer({ conversation }: { conversation: Conversation }) {
  const { name, state, refresh } = conversation;
  if (!state.value?.expert) return null;
  return (
    <div class="answerer">
      <span>
        The expert <strong>{state.value.expert}</strong> is answering
      </span>
      <Button kind="quiet" onClick={() => stick(name, null).then(refresh)}>
        Back to Iriis
      </Button>
    </div>
  );
}
