import { useState } from "preact/hooks";
import { api } from "../api/client";
import { Link } from "../markdown/Markdown";
import { Choice, Field, type Fields, Form } from "../ui/Form";
import { type Setup, setup } from "./setup";

export type Provider = Setup["providers"][number]["name"];

export const PROVIDERS: Record<Provider, string> = {
  gemini: "Gemini",
  groq: "Groq",
  openrouter: "OpenRouter",
  openai: "OpenAI",
};

const KEY_PAGES: Record<Provider, string> = {
  gemini: "https://aistudio.google.com/apikey",
  groq: "https://console.groq.com/keys",
  openrouter: "https://openrouter.ai/keys",
  openai: "https://platform.openai.com/api-keys",
};

interface Props {
  /** Without it, the owner picks the provider. */
  only?: Provider;
  onSaved: () => unknown;
  onCancel?: () => void;
}

export function ProviderForm({ only, onSaved, onCancel }: Props) {
  const [name, setName] = useState(only ?? "gemini");

  const address = setup.value.value?.providers.find((each) => each.name === name)?.base_url;

  async function save(field: Fields) {
    const body = { key: field("key") || undefined, base_url: field("address") || undefined };
    await api.PUT("/api/providers/{name}", { params: { path: { name } }, body });
    await setup.load();
    await onSaved();
  }

  return (
    <div class="stack">
      {!only && <Choice label="Provider" options={PROVIDERS} value={name} onChange={setName} />}
      <Form key={name} action="Check and save" onSubmit={save} onCancel={onCancel}>
        <Field
          label={`${PROVIDERS[name]} API key`}
          name="key"
          type="password"
          required={name !== "openai"}
          hint={
            <>
              <Link href={KEY_PAGES[name]}>Get a key</Link>. Iriis tries it with one small request,
              and keeps it on your server.
            </>
          }
        />
        {name === "openai" && (
          <Field
            label="Address (optional)"
            name="address"
            type="url"
            defaultValue={address ?? ""}
            placeholder="https://example.com/v1"
            hint="For any other server that speaks OpenAI's API."
          />
        )}
      </Form>
    </div>
  );
}
