import { api, data } from "../api/client";
import { Resource, useLoading } from "../api/resource";
import { briefly } from "../format";
import { chatLink, route } from "../shell/route";
import { LoadedList } from "../ui/Loaded";
import { Badge } from "../ui/States";
import { conversations } from "./conversation";

const POLL_MS = 15_000;
const NEWS_MS = 3000;

/** Whatever is begun or answered elsewhere comes to the top, so one row tells of it. */
const news = new Resource(async () => {
  const shown = conversations.value.peek();
  if (!shown) return;
  const { items } = await data(api.GET("/api/conversations", { params: { query: { limit: 1 } } }));
  if (JSON.stringify(items[0]) !== JSON.stringify(shown.items[0])) await conversations.load();
});

export function ConversationList({ onChoose }: { onChoose?: () => void }) {
  useLoading(conversations, POLL_MS);
  useLoading(news, NEWS_MS);
  const { screen, rest } = route.value;
  return (
    <LoadedList from={conversations} empty={<p class="muted none">No conversations yet.</p>}>
      {(items) => (
        <ul>
          {items.map(({ name, title, preview, updated, waiting }) => (
            <li key={name}>
              <a
                class="nav-link conversation"
                href={chatLink(name)}
                onClick={onChoose}
                aria-current={screen === "chat" && rest === name ? "page" : undefined}
              >
                <strong dir="auto">{title}</strong>
                {waiting ? (
                  <Badge tone="warn">Needs you</Badge>
                ) : (
                  <time dateTime={updated}>{briefly(updated)}</time>
                )}
                <span dir="auto">{preview}</span>
              </a>
            </li>
          ))}
        </ul>
      )}
    </LoadedList>
  );
}
