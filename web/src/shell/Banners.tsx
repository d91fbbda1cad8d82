import { signal } from "@preact/signals";
import { LockOpen, WifiOff, X } from "lucide-preact";
import { reachable, UNREACHABLE } from "../api/client";
import { holdUp } from "../chat/outbox";
import { setup } from "../setup/setup";
import { keep, recall } from "../storage";
import { Button } from "../ui/Button";
import { Prose } from "../ui/Prose";
import { Spinner } from "../ui/States";
import { route } from "./route";

const warned = signal(recall<boolean>("warned-insecure") ?? false);

/** What stands in the way of everything else: the most pressing one at a time. */
export function Banners() {
  return <div role="status">{banner()}</div>;
}

function banner() {
  const state = setup.value.value;
  if (!reachable.value) {
    return (
      <p class="banner">
        <WifiOff aria-hidden />
        <span>
          {route.value.screen === "chat"
            ? "Iriis cannot be reached. What you write is sent when it is back."
            : UNREACHABLE}
        </span>
      </p>
    );
  }
  if (holdUp.value) {
    return (
      <p class="banner">
        <Spinner />
        <span>
          <Prose text={`Your message is not sent yet. ${holdUp.value}`} />
        </span>
      </p>
    );
  }
  if (state?.obstacle && route.value.screen !== "settings") {
    return (
      <p class="banner">
        <Spinner />
        <span>
          <Prose text={state.obstacle} /> <a href="#/settings/models">Models</a>
        </span>
      </p>
    );
  }
  const isExplained = route.value.screen === "settings" && route.value.rest === "devices";
  if (!isSecureContext && !warned.value && !isExplained) {
    const dismiss = () => {
      warned.value = true;
      keep("warned-insecure", true);
    };
    return (
      <p class="banner">
        <LockOpen aria-hidden />
        <span>
          This connection is not secure. <a href="#/settings/devices">What that means</a>
        </span>
        <Button icon={X} label="Dismiss" onClick={dismiss} />
      </p>
    );
  }
}
