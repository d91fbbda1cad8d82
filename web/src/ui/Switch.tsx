import { messageOf } from "../api/client";
import { toast } from "./toast";

interface Props {
  label: string;
  on: boolean;
  disabled?: boolean;
  onChange: (on: boolean) => Promise<unknown>;
}

export function Switch({ label, on, disabled, onChange }: Props) {
  return (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-label={label}
      aria-checked={on}
      disabled={disabled}
      onClick={() => onChange(!on).catch((error) => toast(messageOf(error)))}
    />
  );
}
