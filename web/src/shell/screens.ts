import { Activity as ActivityIcon, type LucideIcon, Settings2 } from "lucide-preact";
import type { ComponentType } from "preact";
import { Activity } from "../activity/Activity";
import { Settings } from "../settings/Settings";

interface Entry {
  title: string;
  icon: LucideIcon;
  View: ComponentType;
}

/** The screens beside the chat. An entry here gives one its address and its place in the menu. */
export const SCREENS = new Map<string, Entry>([
  ["activity", { title: "Activity", icon: ActivityIcon, View: Activity }],
  ["settings", { title: "Settings", icon: Settings2, View: Settings }],
]);
