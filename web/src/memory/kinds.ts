import { api, data, type Schemas } from "../api/client";
import { Resource } from "../api/resource";

export type Item = Schemas["MemoryItem"];
export type Kind = Item["kind"];

/** The name of one, and of several. */
export const KINDS: Record<Kind, [string, string]> = {
  fact: ["Fact", "Facts"],
  preference: ["Preference", "Preferences"],
  person: ["Person", "People"],
  loop: ["To follow up", "To follow up"],
  insight: ["Insight", "Insights"],
  pattern: ["Habit", "Habits"],
  lesson: ["Lesson", "Lessons"],
  rule: ["Rule of thumb", "Rules of thumb"],
  skill: ["Skill", "Skills"],
  goal: ["Goal", "Goals"],
  growth: ["To get better at", "To get better at"],
  mood: ["Mood", "Mood"],
  persona: ["Persona", "Persona"],
};

export const LISTED = (Object.keys(KINDS) as Kind[]).filter(
  (kind) => kind !== "mood" && kind !== "persona",
);

export const ORIGINS: Record<Item["source"], string> = {
  owner: "Written by you",
  import: "Imported",
  request: "Noted in a conversation",
  reflection: "Learned from a conversation",
  distillation: "Learned from its own work",
  consolidation: "Worked out by Iriis",
};

export const counts = new Resource(() => data(api.GET("/api/memory/counts")));

export function countOf(state: Item["state"], kinds: Kind[] = LISTED): number {
  return (counts.value.value?.items ?? [])
    .filter((each) => each.state === state && kinds.includes(each.kind))
    .reduce((sum, each) => sum + each.count, 0);
}
