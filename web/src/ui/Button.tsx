import { useSignal } from "@preact/signals";
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { messageOf } from "../api/client";
import { Spinner } from "./States";
import { toast } from "./toast";

export interface ButtonProps {
  /** If it returns a promise, the button is busy until that ends, and a failure is shown. */
  onClick?: () => unknown;
  kind?: "plain" | "primary" | "danger" | "quiet";
  icon?: LucideIcon;
  /** Names a button that shows only its icon. */
  label?: string;
  submit?: boolean;
  busy?: boolean;
  disabled?: boolean;
  class?: string;
  children?: ComponentChildren;
}

export function Button({ onClick, icon: Icon, label, children, ...props }: ButtonProps) {
  const working = useSignal(false);
  const busy = props.busy || working.value;
  const kind = props.kind ?? (children ? "plain" : "quiet");

  async function click(event: MouseEvent) {
    // Not `disabled`, which would drop the keyboard's focus. The second half of a double click
    // could land on a button that has just appeared, such as the next question's.
    if (busy || event.detail > 1) return event.preventDefault();
    const work = onClick?.();
    if (!(work instanceof Promise)) return;
    working.value = true;
    await work.catch((error) => toast(messageOf(error)));
    working.value = false;
  }

  return (
    <button
      type={props.submit ? "submit" : "button"}
      class={`button ${kind} ${children ? "" : "icon-only"} ${props.class ?? ""}`}
      aria-label={label}
      title={children ? undefined : label}
      aria-disabled={busy}
      disabled={props.disabled}
      onClick={click}
    >
      {busy ? <Spinner /> : Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}
