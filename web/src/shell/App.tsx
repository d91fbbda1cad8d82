import { signal } from "@preact/signals";
import { useEffect, useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { messageOf, signedOut } from "../api/client";
import { useLoading } from "../api/resource";
import { CallScreen } from "../calls/CallScreen";
import { takeWantedCall } from "../calls/detour";
import { Incoming } from "../calls/Incoming";
import { Chat } from "../chat/Chat";
import { startOutbox } from "../chat/outbox";
import { Doorway } from "../setup/Doorway";
import { FirstRun } from "../setup/FirstRun";
import { SignIn } from "../setup/SignIn";
import { setup } from "../setup/setup";
import { recall } from "../storage";
import { Button } from "../ui/Button";
import { closeDialog, Dialogs, Modal } from "../ui/dialogs";
import { Notice, Spinner } from "../ui/States";
import { Toasts } from "../ui/toast";
import { VoiceScreen } from "../voice/VoiceScreen";
import { chatLink, go, route } from "./route";
import { menuOpen } from "./Screen";
import { Sidebar } from "./Sidebar";
import { SCREENS } from "./screens";

const wideScreen = matchMedia("(min-width: 860px)");
const isWide = signal(wideScreen.matches);
wideScreen.addEventListener("change", () => (isWide.value = wideScreen.matches));

export function App() {
  const [error] = useErrorBoundary();
  if (error) {
    return (
      <Doorway title="Sorry">
        <Notice tone="bad">{messageOf(error)}</Notice>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Doorway>
    );
  }
  return signedOut.value ? <SignIn /> : <SignedIn />;
}

function SignedIn() {
  const state = setup.value.value;
  useLoading(setup, state?.ready && !state.local.progress ? 30_000 : 1000);
  useEffect(startOutbox, []);
  // Offline nothing can be learned, but a device that was in use can still take messages.
  if (!state && !setup.error.value && !recall("conversation")) {
    return (
      <main class="doorway" aria-label="Loading">
        <Spinner />
      </main>
    );
  }
  return (
    <>
      {state && !state.done ? <FirstRun state={state} /> : <Shell />}
      <Dialogs />
      <Incoming />
      <Toasts />
    </>
  );
}

function Shell() {
  const { screen, rest } = route.value;
  const View = screen === "call" ? CallScreen : SCREENS.get(screen)?.View;
  const isChat = screen === "chat" && rest !== "";
  const isVoice = screen === "voice" && rest !== "";
  const closeMenu = () => (menuOpen.value = false);

  useLayoutEffect(() => {
    if (!View && !isChat && !isVoice) {
      go(takeWantedCall() ?? chatLink(recall("conversation") ?? "main"), { replace: true });
    }
    closeMenu();
    closeDialog();
  }, [screen, rest]);

  return (
    <div class="shell">
      {isWide.value ? (
        <Sidebar />
      ) : (
        menuOpen.value && (
          <Modal label="Menu" class="drawer" onClose={closeMenu}>
            <Sidebar onChoose={closeMenu} />
          </Modal>
        )
      )}
      {View ? <View /> : isChat && <Chat key={rest} name={rest} />}
      {isVoice && <VoiceScreen key={rest} name={rest} />}
    </div>
  );
}
