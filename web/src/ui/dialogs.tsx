import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./Button";
import { Form } from "./Form";

interface ModalProps {
  label: string;
  class: string;
  /** A phone then raises its keyboard. */
  focusesField?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** The browser's own dialog, which holds the focus, gives it back and closes on Escape. */
export function Modal({ label, focusesField = true, onClose, children, ...props }: ModalProps) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    if (focusesField)
      dialog?.querySelector<HTMLElement>("input:not([readonly], [type=radio]), textarea")?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={element}
      class={props.class}
      aria-label={label}
      onCancel={onClose}
      onPointerDown={(event) => event.target === event.currentTarget && onClose()}
    >
      {children}
    </dialog>
  );
}

const current = signal<{ title: string; body: ComponentChildren } | undefined>(undefined);

export function openDialog(title: string, body: ComponentChildren) {
  current.value = { title, body };
}

export function closeDialog() {
  current.value = undefined;
}

/** Asks before something that cannot be undone. */
export function askFirst(title: string, text: string, action: string, act: () => Promise<unknown>) {
  openDialog(
    title,
    <Form danger action={action} onCancel={closeDialog} onSubmit={() => act().then(closeDialog)}>
      <p>{text}</p>
    </Form>,
  );
}

export function Dialogs() {
  if (!current.value) return null;
  const { title, body } = current.value;
  return (
    <Modal key={title} label={title} class="dialog" onClose={closeDialog}>
      <div class="stack">
        <div class="dialog-title">
          <h2>{title}</h2>
          <Button icon={X} label="Close" onClick={closeDialog} />
        </div>
        {body}
      </div>
    </Modal>
  );
}
