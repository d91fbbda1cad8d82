import { signal } from "@preact/signals";
import { api, data, type Schemas } from "../api/client";
import { chatLink, go, route } from "../shell/route";
import type { Status } from "../ui/States";
import { hasMicrophone } from "../voice/microphone";
import { openVoice } from "../voice/opening";

export type Call = Schemas["ShownCall"];

/** Put away in this tab. They ring on elsewhere. */
export const ignored = signal<string[]>([]);

export const callLink = (id: string) => `#/call/${id}`;

const STATES: Record<Call["status"], Status> = {
  scheduled: ["plain", "To come"],
  ringing: ["good", "Ringing"],
  answered: ["good", "Answered"],
  declined: ["plain", "Declined"],
  missed: ["bad", "Missed"],
  cancelled: ["plain", "Cancelled"],
  delivered: ["good", "Sent"],
};

export function stateOf({ status, answered }: Call): Status {
  return answered && status !== "answered" ? ["good", "Called back"] : STATES[status];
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
