import { SearchX } from "lucide-preact";
import { api, data } from "../api/client";
import { useResource } from "../api/resource";
import { wordsOrNames } from "../files/handles";
import { momentOf } from "../format";
import { wordsOf } from "../markdown/parse";
import { chatLink } from "../shell/route";
import { LinkRow } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Empty } from "../ui/States";

const SHOWN = 30;
const EXCERPT = 280;

export function PastMessages({ q }: { q: string }) {
  const found = useResource(() =>
    data(api.GET("/api/search", { params: { query: { q, limit: SHOWN } } })),
  );
  return (
    <Loaded from={found}>
      {({ items }) =>
        items.length ? (
          <div class="card">
            {items.map(({ id, conversation, role, text, created }) => (
              <LinkRow
                key={id}
                href={chatLink(conversation)}
                title={
                  <p dir="auto">
                    {excerpt((role !== "user" && wordsOf(text)) || wordsOrNames(text), q)}
                  </p>
                }
                note={`${role === "user" ? "You" : "Iriis"} · ${momentOf(created)}`}
              />
            ))}
          </div>
        ) : (
          <Empty icon={SearchX} title="Nothing matches" />
        )
      }
    </Loaded>
  );
}

/** Of a long message, the part around the longest word that was asked for. */
function excerpt(text: string, q: string): string {
  if (text.length <= EXCERPT) return text;
  const words = q.split(/\s+/).sort((a, b) => b.length - a.length);
  const places = words.map((word) => text.toLowerCase().indexOf(word.toLowerCase()));
  const place = places.find((each) => each >= 0) ?? 0;
  const start = Math.max(0, text.lastIndexOf(" ", place - EXCERPT / 4));
  const end = start + EXCERPT;
  return `${start ? "…" : ""}${text.slice(start, end).trim()}${end < text.length ? "…" : ""}`;
}
