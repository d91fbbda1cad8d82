import { CopyButton } from "./CopyButton";
import { Verbatim } from "./Layout";

/** A key, link or command for the owner to take elsewhere. */
export function Secret({ text, label }: { text: string; label: string }) {
  return (
    <div class="secret">
      <Verbatim text={text} />
      <CopyButton text={text} label={label} />
    </div>
  );
}
