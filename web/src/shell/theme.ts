import { effect, signal } from "@preact/signals";
import { keep, recall } from "../storage";

export const THEMES = { system: "System", light: "Light", dark: "Dark" };

export const theme = signal(recall<keyof typeof THEMES>("theme") ?? "system");

export function followTheme() {
  const root = document.documentElement;
  // The phone's status bar takes this colour.
  const tint = () =>
    document
      .querySelector("meta[name=theme-color]")
      ?.setAttribute("content", getComputedStyle(document.body).backgroundColor);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", tint);
  effect(() => {
    root.dataset.theme = theme.value;
    keep("theme", theme.value === "system" ? undefined : theme.value);
    tint();
  });
}
