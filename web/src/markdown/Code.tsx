import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { CopyButton } from "../ui/CopyButton";
import { Scroller } from "../ui/Layout";

const LONGEST_COLOURED = 20_000;

const highlighter = signal<typeof import("./highlight") | undefined>(undefined);

export function Code({ text, language }: { text: string; language?: string }) {
  useEffect(() => {
    if (!language) return;
    // Fetched with the first code. Offline, the code just stays plain.
    import("./highlight").then((module) => (highlighter.value = module)).catch(() => {});
  }, [language]);
  const module = highlighter.value;
  const content = useMemo(
    () => (language && text.length < LONGEST_COLOURED && module?.highlight(text, language)) || text,
    [text, language, module],
  );
  return (
    <div class="code">
      <div class="code-title">
        <span>{language}</span>
        <CopyButton text={text} label="Copy the code" />
      </div>
      <Scroller class="code-body">
        <pre>{content}</pre>
      </Scroller>
    </div>
  );
}
