import { SquarePen } from "lucide-preact";
import { useLoading } from "../api/resource";
import { offers } from "../changes/offers";
import { ConversationList } from "../chat/ConversationList";
import { counts } from "../memory/kinds";
import { newId } from "../storage";
import { Button } from "../ui/Button";
import { chatLink, go, route } from "./route";
import { SCREENS } from "./screens";

export function Sidebar({ onChoose }: { onChoose?: () => void }) {
  useLoading(counts, 30_000);
  useLoading(offers, 30_000);
  const screens = [...SCREENS].filter(([, { isInUse }]) => isInUse?.() ?? true);
  return (
    <nav class="sidebar" aria-label="Main">
      <div class="bar">
        <img src="/icon.svg" alt="" width={28} height={28} />
        <strong class="brand">Iriis</strong>
        <Button icon={SquarePen} label="New conversation" onClick={() => go(chatLink(newId()))} />
      </div>
      <div class="scrolls">
        <ConversationList onChoose={onChoose} />
      </div>
      <ul class="screens">
        {screens.map(([name, { title, icon: Icon, Mark }]) => (
          <li key={name}>
            <a
              class="nav-link"
              href={`#/${name}`}
              onClick={onChoose}
              aria-current={route.value.screen === name ? "page" : undefined}
            >
              <Icon aria-hidden /> {title} {Mark && <Mark />}
            </a>
          </li>
        ))}
      </ul>
    </nav>
  );
}
