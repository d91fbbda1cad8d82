const DAY_MS = 86_400_000;

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const weekday = { weekday: "long", day: "numeric", month: "long" } as const;
const thisYear = new Intl.DateTimeFormat(undefined, weekday);
const otherYear = new Intl.DateTimeFormat(undefined, { ...weekday, year: "numeric" });
const briefThisYear = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });
const briefOtherYear = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

function daysAgo(date: Date): number {
  // Rounded, as a day with a clock change has 23 or 25 hours.
  return Math.round(
    (new Date().setHours(0, 0, 0, 0) - new Date(date).setHours(0, 0, 0, 0)) / DAY_MS,
  );
}

const isThisYear = (date: Date) => date.getFullYear() === new Date().getFullYear();

export const timeOf = (at: string) => clock.format(new Date(at));

export function dayOf(at: string): string {
  const date = new Date(at);
  const near = ["Today", "Yesterday"][daysAgo(date)];
  return near ?? (isThisYear(date) ? thisYear : otherYear).format(date);
}

export function dateOf(at: string): string {
  const date = new Date(at);
  return (isThisYear(date) ? briefThisYear : briefOtherYear).format(date);
}

/** The time for today, and the date for any other day. */
export const briefly = (at: string) => (daysAgo(new Date(at)) ? dateOf(at) : timeOf(at));

export const momentOf = (at: string) => `${dayOf(at)}, ${timeOf(at)}`;

export function seconds(amount: number): string {
  if (amount < 1) return `${Math.max(1, Math.round(amount * 1000))} ms`;
  if (amount < 90) return `${amount.toFixed(amount < 10 ? 1 : 0)} s`;
  return amount < 5400 ? `${Math.round(amount / 60)} min` : `${Math.round(amount / 3600)} h`;
}

export function bytes(amount: number): string {
  if (amount < 1000) return `${amount} B`;
  if (amount < 999_500) return `${Math.round(amount / 1e3)} kB`;
  if (amount < 1e7) return `${Number((amount / 1e6).toFixed(1))} MB`;
  return amount < 1e9 ? `${Math.round(amount / 1e6)} MB` : `${(amount / 1e9).toFixed(1)} GB`;
}

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** Facts on one line, without those that are missing. */
export const dotted = (facts: unknown[]) => facts.filter(Boolean).join(" · ");
