import { useSignal } from "@preact/signals";
import { api, data, type Schemas } from "../api/client";
import { useLoading, useResource } from "../api/resource";
import { counted, momentOf } from "../format";
import { chatLink } from "../shell/route";
import { BackLink, Page } from "../shell/Screen";
import { Button } from "../ui/Button";
import { askFirst } from "../ui/dialogs";
import { Facts } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Notice, StatusBadge } from "../ui/States";
import { Hunk } from "./Hunk";
import { type Offer, offers, STATUSES } from "./offers";

export function Review({ id }: { id: string }) {
  const params = { path: { id } };
  const offer = useResource(() => data(api.GET("/api/changes/{id}", { params })), 5000);
  const diff = useResource(() => data(api.GET("/api/changes/{id}/diff", { params })));
  useLoading(offers); // The menu may not know of this one yet.
  const chosen = useSignal<number[]>([]);
  const now = offer.value.value;
  const shown = diff.value.value;
  const isOpen = now?.status === "waiting";

  async function decide({ digest }: Schemas["OfferedDiff"], approved: number[]) {
    try {
      await api.POST("/api/changes/{id}/decision", { params, body: { digest, approved } });
    } finally {
      await Promise.all([offer.load(), offers.load()]);
    }
  }

  function choose(number: number, isApproved: boolean) {
    const others = chosen.value.filter((each) => each !== number);
    chosen.value = isApproved ? [...others, number] : others;
  }

  return (
    <>
      <Page class="review">
        <BackLink href="#/changes">All changes</BackLink>
        <Loaded from={offer}>{(loaded) => <Heading offer={loaded} />}</Loaded>
        {now && (
          <Loaded from={diff}>
            {({ files }) =>
              files.map(({ path, hunks }) => (
                <section key={path} class="card changed-file" aria-label={path}>
                  <h3>{path}</h3>
                  {hunks.map((hunk) => (
                    <Hunk
                      key={hunk.number}
                      hunk={hunk}
                      path={path}
                      status={now.status}
                      isApproved={(now.approved ?? chosen.value).includes(hunk.number)}
                      onChoose={choose}
                    />
                  ))}
                </section>
              ))
            }
          </Loaded>
        )}
      </Page>
      {now && (
        <footer class="decision">
          <div class="column">
            {isOpen && shown ? (
              <Decision
                count={now.hunks}
                chosen={chosen.value}
                onChoose={(numbers) => (chosen.value = numbers)}
                onDecide={(approved) => decide(shown, approved)}
              />
            ) : (
              <div role="status">
                <Outcome offer={now} />
              </div>
            )}
          </div>
        </footer>
      )}
    </>
  );
}

function Heading({ offer }: { offer: Offer }) {
  return (
    <div>
      <h2 dir="auto">{offer.title}</h2>
      <Facts of={[offer.repository, momentOf(offer.created)]}>
        <StatusBadge of={STATUSES[offer.status]} />
      </Facts>
      <div class="links">
        <a href={chatLink(offer.conversation)}>Conversation</a>
      </div>
    </div>
  );
}

interface DecisionProps {
  count: number;
  chosen: number[];
  onChoose: (numbers: number[]) => void;
  onDecide: (approved: number[]) => Promise<void>;
}

function Decision({ count, chosen, onChoose, onDecide }: DecisionProps) {
  const isAll = chosen.length === count;
  const reject = () =>
    askFirst("Reject these changes?", "Your repository stays as it is.", "Reject all", () =>
      onDecide([]),
    );
  return (
    <div class="buttons">
      <Button
        kind="quiet"
        class="apart"
        onClick={() => onChoose(isAll ? [] : [...Array(count).keys()])}
      >
        {isAll ? "Approve none" : "Approve all"}
      </Button>
      <Button onClick={reject}>Reject</Button>
      <Button kind="primary" disabled={!chosen.length} onClick={() => onDecide(chosen)}>
        Apply {chosen.length} of {count}
      </Button>
    </div>
  );
}

function Outcome({ offer: { status, approved, hunks, detail } }: { offer: Offer }) {
  switch (status) {
    case "applied":
      return (
        <Notice>
          {`Applied ${approved?.length} of ${counted(hunks, "change")}, and read back as expected. Nothing is committed.`}
        </Notice>
      );
    case "applying":
      return <Notice>Applying…</Notice>;
    case "rejected":
      return <Notice>You rejected these changes.</Notice>;
    case "replaced":
      return (
        <Notice>
          <a href="#/changes">Newer changes</a> have replaced these.
        </Notice>
      );
    case "stale":
    case "failed":
      return <Notice tone="bad">{detail}</Notice>;
    default:
      return null;
  }
}
