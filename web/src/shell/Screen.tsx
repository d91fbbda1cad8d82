import { signal } from "@preact/signals";
import { ArrowLeft, Menu } from "lucide-preact";
import type { ComponentChildren, ComponentType } from "preact";
import { useEffect } from "preact/hooks";
import { Button } from "../ui/Button";
import { Scroller, Tabs } from "../ui/Layout";
import { Banners } from "./Banners";
import { route } from "./route";

export const menuOpen = signal(false);

interface Props {
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Screen({ title, actions, children }: Props) {
  useEffect(() => {
    // A browser's history keeps titles, so the owner's words stay out of them.
    document.title = route.peek().screen === "chat" ? "Iriis" : `${title} · Iriis`;
  }, [title]);
  useEffect(() => {
    // A screen reader learns of the new screen, unless that has already taken the focus.
    if (!document.activeElement?.closest("main")) document.querySelector("h1")?.focus();
  }, [route.value]);
  return (
    <main class="screen">
      <header class="bar">
        <Button
          class="menu-button"
          icon={Menu}
          label="Menu"
          onClick={() => (menuOpen.value = true)}
        />
        <h1 dir="auto" tabIndex={-1}>
          {title}
        </h1>
        {actions}
      </header>
      <Banners />
      {children}
    </main>
  );
}

/** The part of a screen that scrolls. */
export function Page({ children, ...props }: { class?: string; children: ComponentChildren }) {
  return (
    <Scroller class="scrolls">
      <div class={`column page ${props.class ?? ""}`}>{children}</div>
    </Scroller>
  );
}

export const BackLink = ({ href, children }: { href: string; children: string }) => (
  <a class="back" href={href}>
    <ArrowLeft aria-hidden /> {children}
  </a>
);

interface TabbedProps {
  title: string;
  pages: Record<string, ComponentType>;
  /** For a page whose tab says something other than its address. */
  titles?: Record<string, string>;
  /** What stands beside a page's name, such as a count. */
  marks?: Record<string, ComponentChildren>;
}

/** A screen of several pages, each at `#/screen/page`. */
export function TabbedScreen(props: TabbedProps) {
  const { screen, rest } = route.value;
  const pages = Object.entries(props.pages);
  const [current, View] = pages.find(([name]) => name.toLowerCase() === rest) ?? pages[0] ?? [];
  return (
    <Screen title={props.title}>
      <Tabs
        label={props.title}
        marks={props.marks}
        links={pages.map(([name]) => [
          props.titles?.[name] ?? name,
          `#/${screen}/${name.toLowerCase()}`,
          name === current,
        ])}
      />
      <Page key={current}>{View && <View />}</Page>
    </Screen>
  );
}
