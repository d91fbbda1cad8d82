import { toolTitle } from "../activity/toolTitle";
import type { Schemas } from "../api/client";
import { wordsOrNames } from "../files/handles";
import { momentOf } from "../format";
import { chatLink } from "../shell/route";
import { Labelled } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { useDetail } from "./items";
import { ORIGINS } from "./kinds";

type Source = Schemas["ShownSource"];

export function Sources({ sources }: { sources: Source[] }) {
  return (
    <Labelled label="Where it came from">
      <ul class="sources">
        {sources.map((source, place) => (
          <li key={place}>
            <div>
              <p>{originOf(source)}</p>
              <p class="muted">{momentOf(source.at)}</p>
            </div>
            {source.quote && <blockquote dir="auto">{wordsOrNames(source.quote)}</blockquote>}
            {source.items.length > 0 && <p class="muted">Drawn from:</p>}
            {source.items.map((id) => (
              <Ground key={id} id={id} />
            ))}
            {source.conversation && (
              <a href={chatLink(source.conversation)}>Open the conversation</a>
            )}
          </li>
        ))}
      </ul>
    </Labelled>
  );
}

/** A label is the name of an imported file, or else those of the tools that gave outside text. */
function originOf({ origin, label }: Source): string {
  if (!label) return ORIGINS[origin];
  if (origin === "import") return `Imported from ${label}`;
  return `From text given by ${label.split(", ").map(toolTitle).join(", ")}`;
}

function Ground({ id }: { id: number }) {
  return (
    <Loaded from={useDetail(id)}>{({ text }) => <blockquote dir="auto">{text}</blockquote>}</Loaded>
  );
}
