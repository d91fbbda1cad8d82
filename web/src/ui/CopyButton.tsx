import { useSignal } from "@preact/signals";
import { Check, Copy } from "lucide-preact";
import { Button } from "./Button";
import { announce, toast } from "./toast";

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const copied = useSignal(false);

  async function copy() {
    if (!(await toClipboard(text))) return toast("The browser did not allow copying.");
    announce("Copied");
    copied.value = true;
    setTimeout(() => (copied.value = false), 1500);
  }

  return <Button icon={copied.value ? Check : Copy} label={label} onClick={() => void copy()} />;
}

async function toClipboard(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is not secure has only the old way.
    const fill = (event: ClipboardEvent) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const done = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return done;
  }
}
