import { api, data, type Schemas } from "../api/client";
import { chatLink, go, route } from "../shell/route";
import type { Tone } from "../ui/States";

export type Call = Schemas["ShownCall"];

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

/** Calls back if it has stopped ringing. */
export async function answer(id: string) {
  const call = await data(api.POST("/api/calls/{id}/answer", { params: { path: { id } } }));
  // Going back must not land on an address that answers.
  go(chatLink(call.conversation), { replace: route.peek().screen === "call" });
}
