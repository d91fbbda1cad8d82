import { ChevronRight } from "lucide-preact";
import type { ComponentChild, ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { dotted } from "../format";

interface SectionProps {
  title: string;
  note?: ComponentChildren;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, note, action, children }: SectionProps) {
  return (
    <section class="section" aria-label={title}>
      <div class="section-head">
        <h2>{title}</h2>
        {note && <p class="muted">{note}</p>}
        {action && <div class="section-action">{action}</div>}
      </div>
      {children}
    </section>
  );
}

interface RowProps {
  title: ComponentChildren;
  note?: ComponentChildren;
  children?: ComponentChildren;
}

/** A line of a card: what it is on the left, and its state or buttons on the right. */
export function Row({ title, note, children }: RowProps) {
  return (
    <div class="row">
      <div class="row-text">
        <div>{title}</div>
        {note && <div class="muted">{note}</div>}
      </div>
      {children}
    </div>
  );
}

/** A row that leads to another screen. */
export function LinkRow({ href, title, note }: Omit<RowProps, "children"> & { href: string }) {
  return (
    <a class="link-row" href={href}>
      <Row title={title} note={note}>
        <ChevronRight class="chevron" aria-hidden />
      </Row>
    </a>
  );
}

/** A row's note that begins with its badges, which leaves the title the whole width. */
export function Facts({ of, children }: { of: unknown[]; children: ComponentChildren }) {
  return (
    <div class="facts muted">
      {children}
      <span>{dotted(of)}</span>
    </div>
  );
}

/** A card of rows, which says so when it has none. */
export function Rows({ none = "None.", children }: { none?: string; children: ComponentChild[] }) {
  return <div class="card">{children.length ? children : <p class="row muted">{none}</p>}</div>;
}

export function Labelled({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div>
      <p class="label">{label}</p>
      {children}
    </div>
  );
}

interface FoldProps {
  summary: ComponentChildren;
  class?: string;
  startsOpen?: boolean;
  children: ComponentChildren;
}

/** What it hides is not rendered, and so not loaded, until it is opened. */
export function Fold({ summary, startsOpen = false, children, ...props }: FoldProps) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details
      class={`fold ${props.class ?? ""}`}
      open={open}
      onToggle={(e) => setOpen(e.currentTarget.open)}
    >
      <summary>
        {summary}
        <ChevronRight class="chevron" aria-hidden />
      </summary>
      {open && <div class="fold-body">{children}</div>}
    </details>
  );
}

interface TabsProps {
  label: string;
  links: [string, string, boolean][];
  marks?: Record<string, ComponentChildren>;
}

export function Tabs({ label, links, marks }: TabsProps) {
  const nav = useRef<HTMLElement>(null);
  // On a very narrow screen, or with large text, they do not all fit.
  useEffect(() => {
    nav.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [links.findIndex(([, , isCurrent]) => isCurrent)]);
  return (
    <nav ref={nav} class="tabs" aria-label={label}>
      {links.map(([name, href, isCurrent]) => (
        <a key={href} href={href} aria-current={isCurrent ? "page" : undefined}>
          {name}
          {marks?.[name]}
        </a>
      ))}
    </nav>
  );
}

/** A box that may scroll, and so must be reachable by keyboard. Safari does not see to that. */
export function Scroller({ children, ...props }: { class: string; children: ComponentChildren }) {
  return (
    <div class={props.class} tabIndex={0}>
      {children}
    </div>
  );
}

export function Verbatim({ text }: { text: string }) {
  return (
    <Scroller class="verbatim">
      <pre>{text}</pre>
    </Scroller>
  );
}
