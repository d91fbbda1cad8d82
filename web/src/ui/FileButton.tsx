import { useRef } from "preact/hooks";
import { Button, type ButtonProps } from "./Button";

interface Props extends Omit<ButtonProps, "onClick"> {
  accept?: string;
  multiple?: boolean;
  onChoose: (files: [File, ...File[]]) => unknown;
}

export function FileButton({ accept, multiple, onChoose, ...button }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  function take(input: HTMLInputElement) {
    const [first, ...others] = input.files ?? [];
    input.value = ""; // Else the same file could not be chosen again.
    if (first) onChoose([first, ...others]);
  }
  return (
    <>
      <Button {...button} onClick={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        accept={accept}
        multiple={multiple}
        hidden
        onChange={(event) => take(event.currentTarget)}
      />
    </>
  );
}
