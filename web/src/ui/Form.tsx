import { useSignal } from "@preact/signals";
import type { ComponentChildren, InputHTMLAttributes, TextareaHTMLAttributes } from "preact";
import { useId } from "preact/hooks";
import { messageOf } from "../api/client";
import { Button } from "./Button";
import { Notice } from "./States";

/** Gives a field's trimmed text by its name. */
export type Fields = (name: string) => string;

export interface FormProps {
  action: string;
  danger?: boolean;
  /** A failure is shown in the form. */
  onSubmit: (field: Fields) => Promise<unknown>;
  onCancel?: () => void;
  children?: ComponentChildren;
}

export function Form({ action, danger, onSubmit, onCancel, children }: FormProps) {
  const busy = useSignal(false);
  const problem = useSignal("");

  async function submit(event: Event) {
    event.preventDefault();
    if (busy.value) return;
    const fields = new FormData(event.currentTarget as HTMLFormElement);
    busy.value = true;
    problem.value = "";
    await onSubmit((name) => String(fields.get(name) ?? "").trim()).catch((error) => {
      problem.value = messageOf(error);
    });
    busy.value = false;
  }

  return (
    <form
      class="stack"
      onSubmit={submit}
      onInput={() => (problem.value = "")}
      onKeyDown={submitOnControlEnter}
    >
      {children}
      {problem.value && <Notice tone="bad">{problem.value}</Notice>}
      <div class="buttons">
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button submit kind={danger ? "danger" : "primary"} busy={busy.value}>
          {action}
        </Button>
      </div>
    </form>
  );
}

/** In a long field, Enter alone makes a new line. */
function submitOnControlEnter(event: KeyboardEvent) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  if (event.target instanceof HTMLTextAreaElement) event.target.form?.requestSubmit();
}

type FieldProps = InputHTMLAttributes<HTMLInputElement> & {
  label: string;
  hint?: ComponentChildren;
};

export function Field({ label, hint, ...input }: FieldProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        aria-describedby={hint ? `${id}-hint` : undefined}
        autocomplete="off"
        {...input}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

type LongFieldProps = TextareaHTMLAttributes<HTMLTextAreaElement> & {
  label: string;
  hint?: string;
};

export function LongField({ label, hint, ...area }: LongFieldProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <textarea id={id} dir="auto" aria-describedby={hint ? `${id}-hint` : undefined} {...area} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface SelectProps {
  label: string;
  name: string;
  initial: string;
  options: [value: string, words: string][];
  onChange?: (value: string) => void;
}

export function Select({ label, name, initial, options, onChange }: SelectProps) {
  const id = useId();
  const value = useSignal(initial);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        name={name}
        value={value.value}
        onChange={(event) => {
          value.value = event.currentTarget.value;
          onChange?.(value.value);
        }}
      >
        {options.map(([option, words]) => (
          <option key={option} value={option}>
            {words}
          </option>
        ))}
      </select>
    </div>
  );
}

interface ChoiceProps<T extends string> {
  label: string;
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}

export function Choice<T extends string>({ label, options, value, onChange }: ChoiceProps<T>) {
  const name = useId();
  return (
    <fieldset class="choice">
      <legend class="unseen">{label}</legend>
      {(Object.keys(options) as T[]).map((option) => (
        <label key={option}>
          <input
            type="radio"
            name={name}
            checked={option === value}
            onChange={() => onChange(option)}
          />
          {options[option]}
        </label>
      ))}
    </fieldset>
  );
}
