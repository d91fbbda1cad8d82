import { Search } from "lucide-preact";
import { useRef } from "preact/hooks";

const TYPING_MS = 300;

/** Searches when the typing pauses. */
export function SearchBox({ label, onSearch }: { label: string; onSearch: (q: string) => void }) {
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  function typed(text: string) {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => onSearch(text.trim()), TYPING_MS);
  }
  return (
    <div class="field search">
      <Search aria-hidden />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={500}
        autocomplete="off"
        onInput={(event) => typed(event.currentTarget.value)}
      />
    </div>
  );
}
