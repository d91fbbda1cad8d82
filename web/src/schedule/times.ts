// What is scheduled is shown in the owner's zone, which may not be this device's.

import { browserZone, setup } from "../setup/setup";

const DAY_MS = 86_400_000;
const NEAR: Record<number, string> = { [-1]: "Yesterday", 0: "Today", 1: "Tomorrow" };

function formatsIn(timeZone: string) {
  const day = { timeZone, weekday: "short", day: "numeric", month: "short" } as const;
  return {
    timeZone,
    clock: new Intl.DateTimeFormat(undefined, { timeZone, timeStyle: "short" }),
    day: new Intl.DateTimeFormat(undefined, day),
    dayAndYear: new Intl.DateTimeFormat(undefined, { ...day, year: "numeric" }),
    numbers: new Intl.DateTimeFormat("en-US", { timeZone }),
  };
}

const made = new Map<string, ReturnType<typeof formatsIn>>();

function formats() {
  const zone = setup.value.value?.timezone ?? browserZone;
  let found = made.get(zone);
  try {
    found ??= formatsIn(zone);
  } catch {
    found = formatsIn(browserZone); // The server may know a zone that this browser does not.
  }
  made.set(zone, found);
  return found;
}

function calendarDay(date: Date) {
  const [month = 1, day, year = 0] = formats().numbers.format(date).split("/").map(Number);
  return { year, number: Date.UTC(year, month - 1, day) / DAY_MS };
}

/** As in “Tomorrow, 09:00”. */
export function ownerTime(at: string): string {
  const { clock, day, dayAndYear } = formats();
  const date = new Date(at);
  const [then, now] = [calendarDay(date), calendarDay(new Date())];
  const far = then.year === now.year ? day : dayAndYear;
  return `${NEAR[then.number - now.number] ?? far.format(date)}, ${clock.format(date)}`;
}

/** Said only where the device's own clock would disagree. */
export function zoneNote(): string | undefined {
  const { timeZone } = formats();
  if (timeZone !== browserZone) return `Times are in ${timeZone.replaceAll("_", " ")}.`;
}
