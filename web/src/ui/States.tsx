import { CircleAlert, Info, LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Prose } from "./Prose";

type Tone = "good" | "warn" | "bad" | "plain";

export const Spinner = () => <LoaderCircle class="spinner" aria-hidden />;

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export type Status = [tone: Tone, words: string];

export const StatusBadge = ({ of: [tone, words] }: { of: Status }) => (
  <Badge tone={tone}>{words}</Badge>
);

const NOTICE_ICONS = { plain: Info, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: keyof typeof NOTICE_ICONS;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Notice({ tone = "plain", action, children }: NoticeProps) {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon aria-hidden />
      <div>{typeof children === "string" ? <Prose text={children} /> : children}</div>
      {action}
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ComponentChildren;
}

export function Empty({ icon: Icon, title, children }: EmptyProps) {
  return (
    <div class="empty">
      <Icon aria-hidden />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Skeleton() {
  return (
    <div class="skeleton" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}
