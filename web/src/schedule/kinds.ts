import { AlarmClock, Phone } from "lucide-preact";

/** Reminders and calls differ only in this. */
export const KINDS = {
  reminder: {
    path: "/api/reminders",
    icon: AlarmClock,
    about: "Remind me to",
    explained: "A reminder comes as a message and a notification. You can also ask in the chat.",
  },
  call: {
    path: "/api/calls",
    icon: Phone,
    about: "Call me about",
    explained: "A call rings on your devices, and once more if you miss it. It suits an alarm.",
  },
} as const;

export type Kind = keyof typeof KINDS;
