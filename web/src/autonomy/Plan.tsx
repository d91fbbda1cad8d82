/** The server writes one step to a line. */
export function Plan({ text }: { text: string }) {
  return (
    <ul class="plan">
      {text.split("\n").map((line, place) => (
        <li key={place} dir="auto">
          {line}
        </li>
      ))}
    </ul>
  );
}
