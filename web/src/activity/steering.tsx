import type { ComponentChildren } from "preact";
import { api, data } from "../api/client";
import { type Resource, useResource } from "../api/resource";
import type { Question } from "../chat/conversation";
import { QuestionCard } from "../chat/QuestionCard";
import { newId } from "../storage";
import { DialogForm, openDialog } from "../ui/dialogs";
import type { Fields } from "../ui/Form";
import { Labelled, Scroller } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/States";

export const LIVE_MS = 2000;

export function Passage({ label, text }: { label: string; text: string }) {
  return (
    <Labelled label={label}>
      <Scroller class="passage">
        <p dir="auto">{text}</p>
      </Scroller>
    </Labelled>
  );
}

/** A list keeps its last value when it fails to load, which must not pass for live. */
export function Stale({ of }: { of: Resource<unknown> }) {
  if (!of.value.value || !of.error.value) return null;
  return <Notice tone="warn">{`This may be out of date. ${of.error.value}`}</Notice>;
}

/** Every try from one dialog has the same `id`, so a lost answer sends nothing twice. */
export function openSending(
  title: string,
  send: (field: Fields, id: string) => Promise<unknown>,
  fields: ComponentChildren,
  action = "Send",
) {
  const id = newId();
  openDialog(
    title,
    <DialogForm action={action} onSubmit={(field) => send(field, id)}>
      {fields}
    </DialogForm>,
  );
}

interface AskedProps {
  conversation: string;
  turns: string[];
  reload: () => Promise<unknown>;
}

/** The open questions of these turns, as the chat shows them. */
export function Asked({ conversation: name, turns, reload }: AskedProps) {
  const state = useResource(
    () => data(api.GET("/api/conversations/{name}/state", { params: { path: { name } } })),
    LIVE_MS,
  );
  async function answer({ id }: Question, approve: boolean, always = false) {
    await api
      .POST("/api/confirmations/{id}", { params: { path: { id } }, body: { approve, always } })
      .finally(() => Promise.all([state.load(), reload()]));
  }
  return (
    <Loaded from={state}>
      {({ confirmations }) =>
        confirmations
          .filter((each) => turns.includes(each.turn))
          .map((each) => <QuestionCard key={each.id} question={each} conversation={{ answer }} />)
      }
    </Loaded>
  );
}
