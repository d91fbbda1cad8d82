import { ApiError } from "../api/client";
import { LongField } from "../ui/Form";
import { Labelled, Verbatim } from "../ui/Layout";

export function JsonField({ label }: { label: string }) {
  const hint = 'JSON, such as {"topic": "tides"}. It may be left empty.';
  return <LongField label={label} name="json" rows={4} hint={hint} autocapitalize="off" />;
}

export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = (error as Error).message;
    throw new ApiError(`That is not JSON. Put names and text in double quotes. ${cause}`, 422);
  }
}

export function Value({ label, value }: { label: string; value: unknown }) {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  if (value == null || text === "{}") return null;
  return (
    <Labelled label={label}>
      <Verbatim text={text} />
    </Labelled>
  );
}
