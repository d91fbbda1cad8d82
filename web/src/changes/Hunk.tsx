import { useMemo } from "preact/hooks";
import type { Schemas } from "../api/client";
import { Badge } from "../ui/States";
import type { Offer } from "./offers";

type Line = Schemas["DiffLine"];

const SIGNS = { " ": "same", "+": "added", "-": "removed" };
const ENDINGS = { lf: "", crlf: "CRLF", none: "no final newline" };

interface Props {
  hunk: Schemas["ShownHunk"];
  path: string;
  status: Offer["status"];
  isApproved: boolean;
  onChoose: (number: number, isApproved: boolean) => void;
}

export function Hunk({ hunk, path, status, isApproved, onChoose }: Props) {
  // Kept, so that ticking a box does not compare thousands of lines anew.
  const lines = useMemo(() => hunk.lines.length > 0 && <Lines lines={hunk.lines} />, [hunk]);
  return (
    <div class="hunk">
      <div class="hunk-title">
        <span class="muted">{hunk.title}</span>
        {status === "waiting" && (
          <label>
            <input
              type="checkbox"
              checked={isApproved}
              aria-label={`Approve ${path}: ${hunk.title}`}
              onChange={(event) => onChoose(hunk.number, event.currentTarget.checked)}
            />
            Approve
          </label>
        )}
        {status === "applied" && (
          <Badge tone={isApproved ? "good" : "plain"}>{isApproved ? "Applied" : "Left out"}</Badge>
        )}
      </div>
      {lines}
    </div>
  );
}

/** Long lines wrap, so that nothing lies out of sight to the right. */
function Lines({ lines }: { lines: Line[] }) {
  return (
    <div class="diff">
      {lines.map(({ sign, number, text, ending }) => (
        <div key={sign + number} class={SIGNS[sign]}>
          <span class="line-number" aria-hidden>
            {number}
          </span>
          <span>{sign}</span>
          <span>
            {text}
            {sign !== " " && ENDINGS[ending] && <small>{ENDINGS[ending]}</small>}
          </span>
        </div>
      ))}
    </div>
  );
}
