import { useEffect } from "preact/hooks";
import { api } from "../api/client";
import { keepWantedCall, takeWantedCall } from "../calls/detour";
import { route } from "../shell/route";
import { Field, Form } from "../ui/Form";
import { Notice } from "../ui/States";
import { Doorway } from "./Doorway";

export function SignIn() {
  useEffect(keepWantedCall, [route.value]);
  async function signIn(code: string) {
    await api.POST("/sign-in", { body: { code } });
    location.hash = takeWantedCall() ?? location.hash;
    location.reload();
  }
  return (
    <Doorway title="Sign in to Iriis">
      {route.value.rest === "expired" && route.value.screen === "sign-in" && (
        <Notice tone="warn">That link was used already, or is over an hour old.</Notice>
      )}
      <p>
        On a device that is signed in, choose <strong>Pair a device</strong> in Settings, and scan
        the code. Or run <code>iriis sign-in</code> where Iriis is installed, and open the link.
      </p>
      <div class="card padded">
        <Form action="Sign in" onSubmit={(field) => signIn(field("code"))}>
          <Field label="Or paste the link, or a key" name="code" type="password" required />
        </Form>
      </div>
      {!isSecureContext && (
        <Notice tone="warn">
          This connection is not secure, so others on the network could read what you send.
        </Notice>
      )}
    </Doorway>
  );
}
