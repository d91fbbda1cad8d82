import { Button } from "../ui/Button";
import { askFirst } from "../ui/dialogs";

interface Props {
  name: string;
  effect?: string;
  onRevoke: () => Promise<unknown>;
}

export function Revoke({ name, effect = "It stops working at once.", onRevoke }: Props) {
  const ask = () => askFirst(`Revoke “${name}”?`, effect, "Revoke", onRevoke);
  return (
    <Button label={`Revoke ${name}`} onClick={ask}>
      Revoke
    </Button>
  );
}
