import {
  Activity as ActivityIcon,
  Brain,
  CalendarClock,
  Camera,
  GitCompareArrows,
  type LucideIcon,
  Settings2,
  Sparkles,
} from "lucide-preact";
import type { ComponentType } from "preact";
import { Autonomy } from "../autonomy/Autonomy";
import { Changes, hasOffers, WaitingCount } from "../changes/Changes";
import { Memory, ReviewCount } from "../memory/Memory";
import { Schedule } from "../schedule/Schedule";
import { Settings } from "../settings/Settings";
import { onDemand } from "./onDemand";

const Activity = onDemand("Activity", () =>
  import("../activity/Activity").then((module) => module.Activity),
);
const CameraScreen = onDemand("Camera", () =>
  import("../camera/CameraScreen").then((module) => module.CameraScreen),
);

interface Entry {
  title: string;
  icon: LucideIcon;
  View: ComponentType;
  /** Shown beside its name in the menu. */
  Mark?: ComponentType;
  /** For one that few owners use: it is in the menu only while this holds. */
  isInUse?: () => boolean;
}

/** The screens beside the chat. An entry here gives one its address and its place in the menu. */
export const SCREENS = new Map<string, Entry>([
  ["camera", { title: "Camera", icon: Camera, View: CameraScreen }],
  ["schedule", { title: "Schedule", icon: CalendarClock, View: Schedule }],
  ["autonomy", { title: "Autonomy", icon: Sparkles, View: Autonomy }],
  ["memory", { title: "Memory", icon: Brain, View: Memory, Mark: ReviewCount }],
  [
    "changes",
    {
      title: "Changes",
      icon: GitCompareArrows,
      View: Changes,
      Mark: WaitingCount,
      isInUse: hasOffers,
    },
  ],
  ["activity", { title: "Activity", icon: ActivityIcon, View: Activity }],
  ["settings", { title: "Settings", icon: Settings2, View: Settings }],
]);
