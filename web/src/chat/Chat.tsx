import { AudioLines, Pencil, Trash2 } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { api } from "../api/client";
import { removeAll } from "../files/uploads";
import { chatLink, go } from "../shell/route";
import { Screen } from "../shell/Screen";
import { keep, newId } from "../storage";
import { Button } from "../ui/Button";
import { askFirst, DialogForm, openDialog } from "../ui/dialogs";
import { Field } from "../ui/Form";
import { openVoice } from "../voice/opening";
import { Answerer, ChooseAnswerer } from "./Answerer";
import { Composer, draftKey } from "./Composer";
import { Conversation, conversations } from "./conversation";
import { discard } from "./outbox";
import { Transcript } from "./Transcript";

export function Chat({ name }: { name: string }) {
  const conversation = useMemo(() => new Conversation(name), [name]);
  useEffect(() => {
    keep("conversation", name);
    return conversation.open();
  }, [conversation]);

  const state = conversation.state.value;
  const actions = (
    <>
      <ChooseAnswerer conversation={conversation} />
      {state?.title && (
        <>
          <Button
            icon={Pencil}
            label="Rename the conversation"
            onClick={() => rename(conversation)}
          />
          <Button
            icon={Trash2}
            label="Delete the conversation"
            onClick={() => remove(conversation)}
          />
        </>
      )}
      <Button
        kind="quiet"
        class="talk"
        label="Talk"
        icon={AudioLines}
        onClick={() => openVoice({ conversation: name })}
      >
        <span>Talk</span>
      </Button>
    </>
  );
  return (
    <Screen title={state ? (state.title ?? "New conversation") : "Iriis"} actions={actions}>
      <Answerer conversation={conversation} />
      <Transcript conversation={conversation} />
      <Composer conversation={conversation} />
    </Screen>
  );
}

function rename({ name, state, refresh }: Conversation) {
  async function save(title: string) {
    await api.PATCH("/api/conversations/{name}", { params: { path: { name } }, body: { title } });
    await refresh();
  }
  openDialog(
    "Rename the conversation",
    <DialogForm action="Rename" onSubmit={(field) => save(field("title"))}>
      <Field
        label="Title"
        name="title"
        maxLength={200}
        defaultValue={state.value?.title ?? ""}
        hint="Leave it empty to use the first message."
        onFocus={(event) => event.currentTarget.select()}
      />
    </DialogForm>,
  );
}

function remove({ name, unsent }: Conversation) {
  askFirst(
    "Delete the conversation?",
    "Its messages and files go for good, with what you asked Iriis to remember in it. " +
      "Activity keeps which tools ran, but none of the words.",
    "Delete",
    async () => {
      await api.DELETE("/api/conversations/{name}", { params: { path: { name } } });
      for (const message of unsent.value) discard(message.id);
      keep(draftKey(name), undefined);
      removeAll(draftKey(name));
      await conversations.load();
      go(chatLink(newId()));
    },
  );
}
