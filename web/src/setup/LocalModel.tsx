import { bytes } from "../format";
import { Badge, Notice } from "../ui/States";
import type { Setup } from "./setup";

export function LocalModel({ local }: Pick<Setup, "local">) {
  if (local.ready) return <Badge tone="good">Ready</Badge>;
  if (local.problem) return <Notice tone="bad">{local.problem}</Notice>;
  const { label, done, total } = local.progress ?? { label: "Starting the local model" };
  return (
    <div class="progress">
      <span>{label}</span>
      <span class="muted">{total ? `${bytes(done ?? 0)} of ${bytes(total)}` : ""}</span>
      {total ? (
        <progress aria-label={label} value={done} max={total} />
      ) : (
        <progress aria-label={label} />
      )}
    </div>
  );
}
