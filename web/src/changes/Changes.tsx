import { GitCompareArrows } from "lucide-preact";
import { useLoading } from "../api/resource";
import { counted, momentOf } from "../format";
import { route } from "../shell/route";
import { Page, Screen } from "../shell/Screen";
import { Facts, LinkRow } from "../ui/Layout";
import { LoadedList } from "../ui/Loaded";
import { Badge, Empty, StatusBadge } from "../ui/States";
import { Words } from "../ui/Words";
import { offers, STATUSES } from "./offers";
import { Review } from "./Review";

export function Changes() {
  const id = route.value.rest;
  return <Screen title="Changes">{id ? <Review key={id} id={id} /> : <Offers />}</Screen>;
}

export const hasOffers = () => Boolean(offers.value.value?.items.length);

export function WaitingCount() {
  const count = offers.value.value?.items.filter((each) => each.status === "waiting").length;
  if (!count) return null;
  return (
    <Badge tone="warn">
      {count}
      <span class="unseen"> to review</span>
    </Badge>
  );
}

function Offers() {
  useLoading(offers, 5000);
  const empty = (
    <Empty icon={GitCompareArrows} title="No changes yet">
      <p>
        Name your repositories in <code>IRIIS_REPOSITORIES</code>, and ask for a change in the chat.
        It waits here for your review.
      </p>
    </Empty>
  );
  return (
    <Page>
      <LoadedList from={offers} empty={empty}>
        {(items) => (
          <div class="card">
            {items.map(({ id, title, repository, hunks, created, status }) => (
              <LinkRow
                key={id}
                href={`#/changes/${id}`}
                title={<Words text={title} />}
                note={
                  <Facts of={[repository, counted(hunks, "change"), momentOf(created)]}>
                    <StatusBadge of={STATUSES[status]} />
                  </Facts>
                }
              />
            ))}
          </div>
        )}
      </LoadedList>
    </Page>
  );
}
