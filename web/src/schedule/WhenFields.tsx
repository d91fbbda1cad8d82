import { CalendarCheck, CircleAlert } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api, data, messageOf } from "../api/client";
import { Field, type Fields } from "../ui/Form";
import { Prose } from "../ui/Prose";

const TYPING_MS = 350;
const REPEATS = ["every day", "every weekday", "every week", "every month", "every hour"];

interface Props {
  /** What is said while both are empty. */
  hint: string;
  onRepeats?: (repeats: boolean) => void;
}

/** The fields `when` and `repeat`, and how the server reads them. */
export function WhenFields({ hint, onRepeats }: Props) {
  const [text, setText] = useState("");
  const [repeat, setRepeat] = useState("");
  const reading = useReading(text.trim(), repeat.trim());
  const repeats = repeat.trim() !== "" || Boolean(reading?.repeats);
  useEffect(() => onRepeats?.(repeats), [repeats]);
  const Icon = reading?.isClear ? CalendarCheck : CircleAlert;
  return (
    <>
      <Field
        label="When"
        name="when"
        placeholder="tomorrow at 9am"
        maxLength={200}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <Field
        label="Repeat (optional)"
        name="repeat"
        list="repeats"
        placeholder="every weekday"
        maxLength={200}
        onInput={(event) => setRepeat(event.currentTarget.value)}
      />
      <datalist id="repeats">
        {REPEATS.map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
      <p
        role="status"
        class={`when-read ${reading ? (reading.isClear ? "good" : "warn") : "plain"}`}
      >
        {reading && <Icon aria-hidden />}
        <span>
          <Prose text={reading?.words ?? hint} />
        </span>
      </p>
    </>
  );
}

export const timesOf = (field: Fields) => ({
  when: field("when") || null,
  repeat: field("repeat") || null,
});

interface Reading {
  words: string;
  isClear: boolean;
  repeats?: string | null;
}

function useReading(text: string, repeat: string): Reading | undefined {
  const [reading, setReading] = useState<Reading | undefined>(undefined);
  useEffect(() => {
    if (!text && !repeat) return setReading(undefined);
    let isWanted = true;
    const timer = setTimeout(async () => {
      const found = await read(text, repeat);
      if (isWanted) setReading(found);
    }, TYPING_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [text, repeat]);
  return reading;
}

async function read(text: string, repeat: string): Promise<Reading> {
  try {
    const params = { query: { text, repeat } };
    const { local, repeats } = await data(api.GET("/api/when", { params }));
    return { words: repeats ? `${local}, then ${repeats}` : local, isClear: true, repeats };
  } catch (error) {
    return { words: messageOf(error), isClear: false };
  }
}
