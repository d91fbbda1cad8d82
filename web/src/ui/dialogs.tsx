import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./Button";
import { Form, type FormProps } from "./Form";

interface ModalProps {
  label: string;
  class: string;
  /** A phone then raises its keyboard. */
  focusesField?: boolean;
  /** A stray click beside it must not lose what was typed, or a key that is shown once. */
  closesOutside?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** The browser's own dialog, which holds the focus, gives it back and closes on Escape. */
export function Modal(props: ModalProps) {
  const { label, focusesField = true, closesOutside = true, onClose, children } = props;
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    if (focusesField)
      dialog?.querySelector<HTMLElement>("input:not([readonly], [type=radio]), textarea")?.focus();
    return () => {
      dialog?.close();
      requestAnimationFrame(rescueFocus);
    };
  }, []);
  return (
    <dialog
      ref={element}
      class={props.class}
      aria-label={label}
      onCancel={onClose}
      onPointerDown={(event) => closesOutside && event.target === event.currentTarget && onClose()}
    >
      {children}
    </dialog>
  );
}

/** The button that opened a dialog may be gone, with whatever it deleted. */
function rescueFocus() {
  if (document.activeElement === document.body) document.querySelector("h1")?.focus();
}

const current = signal<{ title: string; body: ComponentChildren } | undefined>(undefined);

export function openDialog(title: string, body: ComponentChildren) {
  current.value = { title, body };
}

export function closeDialog() {
  current.value = undefined;
}

/** Closes its dialog once `onSubmit` has worked, but not another that has opened meanwhile. */
export function DialogForm({ onSubmit, ...form }: Omit<FormProps, "onCancel">) {
  const submit: FormProps["onSubmit"] = async (field) => {
    const own = current.peek();
    await onSubmit(field);
    if (current.peek() === own) closeDialog();
  };
  return <Form {...form} onSubmit={submit} onCancel={closeDialog} />;
}

/** Asks before something that cannot be undone. */
export function askFirst(title: string, text: string, action: string, act: () => Promise<unknown>) {
  openDialog(
    title,
    <DialogForm danger action={action} onSubmit={act}>
      <p>{text}</p>
    </DialogForm>,
  );
}

export function Dialogs() {
  if (!current.value) return null;
  const { title, body } = current.value;
  return (
    <Modal key={title} label={title} class="dialog" closesOutside={false} onClose={closeDialog}>
      <div class="stack">
        <DialogTitle title={title} onClose={closeDialog} />
        {body}
      </div>
    </Modal>
  );
}

export function DialogTitle({ title, onClose }: { title: string; onClose: () => void }) {
  return (
    <div class="dialog-title">
      <h2>{title}</h2>
      <Button icon={X} label="Close" onClick={onClose} />
    </div>
  );
}
