import { useLoading } from "../api/resource";
import { TabbedScreen } from "../shell/Screen";
import { Badge } from "../ui/States";
import { Journal } from "./Journal";
import { Known } from "./Known";
import { countOf, counts } from "./kinds";
import { Manage } from "./Manage";
import { Review } from "./Review";
import { Self } from "./Self";

export function Memory() {
  useLoading(counts);
  return (
    <TabbedScreen
      title="Memory"
      pages={{ Known, Review, Journal, Iriis: Self, Manage }}
      marks={{ Review: <ReviewCount /> }}
    />
  );
}

export function ReviewCount() {
  const count = countOf("review");
  if (!count) return null;
  return (
    <Badge tone="warn">
      {count.toLocaleString()}
      <span class="unseen"> to review</span>
    </Badge>
  );
}
