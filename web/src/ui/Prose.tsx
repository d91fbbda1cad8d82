/** The server's own messages: plain text, with commands and settings in backticks. */
export function Prose({ text }: { text: string }) {
  const parts = text.split(/`([^`]+)`/);
  return <>{parts.map((part, place) => (place % 2 ? <code key={part}>{part}</code> : part))}</>;
}
