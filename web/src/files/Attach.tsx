import { useSignal } from "@preact/signals";
import { Paperclip } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { FileButton } from "../ui/FileButton";
import { attach } from "./uploads";

/** The button that attaches files to a draft. While it is shown, so do a paste and a drop. */
export function Attach({ draft }: { draft: string }) {
  // Each element that a drag crosses is entered before the last is left.
  const depth = useSignal(0);

  useLayoutEffect(() => {
    const over = new AbortController();
    const onDrag = (name: `drag${"enter" | "leave" | "over"}` | "drop", act?: Act) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        act?.([...event.dataTransfer.files]);
      };
      addEventListener(name, listener, over);
    };
    onDrag("dragenter", () => depth.value++);
    onDrag("dragleave", () => (depth.value = Math.max(0, depth.value - 1)));
    onDrag("dragover");
    onDrag("drop", (files) => {
      depth.value = 0;
      attach(draft, files);
    });
    document.addEventListener("paste", (event) => paste(draft, event), over);
    return () => over.abort();
  }, [draft]);

  return (
    <>
      <FileButton
        icon={Paperclip}
        label="Attach files"
        multiple
        onChoose={(files) => attach(draft, files)}
      />
      {depth.value > 0 && (
        <div class="drop-here">
          <Paperclip aria-hidden /> Drop files to attach them
        </div>
      )}
    </>
  );
}

type Act = (files: File[]) => void;

function paste(draft: string, event: ClipboardEvent) {
  const { files, types } = event.clipboardData ?? {};
  // Cells or paragraphs from an office program come with a picture of themselves.
  const text = types?.includes("text/html") ? event.clipboardData?.getData("text/plain") : "";
  if (!files?.length || (text?.trim() && !/^https?:\S+$/.test(text))) return;
  event.preventDefault();
  attach(draft, [...files]);
}
