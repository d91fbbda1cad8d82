import type { ComponentChildren } from "preact";
import { encode } from "uqr";
import { api, data } from "../api/client";
import { useResource } from "../api/resource";
import { timeOf } from "../format";
import { Loaded } from "../ui/Loaded";
import { Secret } from "../ui/Secret";
import { Notice } from "../ui/States";

const LOOPBACK = /^(localhost|.*\.localhost|127\.[\d.]+|\[::1\])$/;

export function Pairing() {
  const link = useResource(() => data(api.POST("/api/sign-in-links")));
  return (
    <Loaded from={link}>
      {({ path, url: known, expires }) => {
        const url = known ?? location.origin + path;
        return (
          <>
            <p>Scan this with the other device. It works once, until {timeOf(expires)}.</p>
            <Qr text={url} />
            <Secret text={url} label="Copy the link" />
            {LOOPBACK.test(new URL(url).hostname) && (
              <HttpsHelp>This address works only on this computer.</HttpsHelp>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Qr({ text }: { text: string }) {
  const { data: rows, size } = encode(text, { border: 4, ecc: "M" });
  const squares = rows.flatMap((row, y) =>
    row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")),
  );
  return (
    <svg class="qr" role="img" aria-label="QR code of the link" viewBox={`0 0 ${size} ${size}`}>
      <path d={squares.join("")} />
    </svg>
  );
}

export function HttpsHelp({ children }: { children: ComponentChildren }) {
  return (
    <Notice tone="warn">
      {children} Give Iriis an HTTPS address, such as with <code>tailscale serve</code> or Caddy,
      and put it in <code>IRIIS_PUBLIC_URL</code>. The steps are in <code>docs/setup.md</code>.
    </Notice>
  );
}
