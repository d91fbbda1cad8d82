import { signal } from "@preact/signals";
import { api, data, type Schemas } from "../api/client";
import { chatLink, go, route } from "../shell/route";
import type { Tone } from "../ui/States";
import { hasMicrophone } from "../voice/microphone";
import { openVoice } from "../voice/opening";

export type Call = Schemas["ShownCall"];

/** Put away in this tab. They ring on elsewhere. */
export const ignored = signal<string[]>([]);

export const callLink = (id: string) => `#/call/${id}`;

const STATES: Record<Call["status"], [string, Tone]> = {
  scheduled: ["To come", "plain"],
  ringing: ["Ringing", "good"],
  answered: ["Answered", "good"],
  declined: ["Declined", "plain"],
  missed: ["Missed", "bad"],
  cancelled: ["Cancelled", "plain"],
  delivered: ["Sent", "good"],
};

export function stateOf({ status, answered }: Call): [words: string, tone: Tone] {
  return answered && status !== "answered" ? ["Called back", "good"] : STATES[status];
}

/** Aloud, or in the chat if there is no microphone. Calls back if it has stopped ringing. */
export async function answer(id: string) {
  const request = { params: { path: { id } } };
  // Going back must not land on an address that answers.
  const how = { replace: route.peek().screen === "call" };
  if (await hasMicrophone()) {
    const { conversation } = await data(api.GET("/api/calls/{id}", request));
    // It rings on until the socket has answered it.
    ignored.value = [...ignored.value, id];
    openVoice({ conversation, call: id }, how);
  } else {
    const { conversation } = await data(api.POST("/api/calls/{id}/answer", request));
    go(chatLink(conversation), how);
  }
}
