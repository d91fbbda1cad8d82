import { Phone, PhoneMissed, PhoneOff } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { ApiError, api, data, messageOf } from "../api/client";
import { useResource } from "../api/resource";
import { ownerTime, zoneNote } from "../schedule/times";
import { chatLink, go, route } from "../shell/route";
import { Page, Screen } from "../shell/Screen";
import { Button } from "../ui/Button";
import { Loaded } from "../ui/Loaded";
import { Empty, Skeleton } from "../ui/States";
import { toast } from "../ui/toast";
import { answer, type Call, callLink, ignored } from "./calls";

const HEADINGS: Record<Call["status"], string> = {
  scheduled: "This call has not rung yet",
  ringing: "This call is ringing",
  answered: "You answered this call",
  declined: "You declined this call",
  missed: "You missed this call",
  cancelled: "This call was cancelled",
  delivered: "This call is over",
};

const isGone = (error: unknown) => error instanceof ApiError && [404, 422].includes(error.status);

/** Where a notification leads: `#/call/ID`, or `#/call/ID/answer`. */
export function CallScreen() {
  const [id = "", action] = route.value.rest.split("/");
  return (
    <Screen title="Call">
      <Page key={id}>{action === "answer" ? <Answering id={id} /> : <Outcome id={id} />}</Page>
    </Screen>
  );
}

function Answering({ id }: { id: string }) {
  useEffect(() => {
    answer(id).catch((error) => {
      // Once the owner has signed in, this address is tried again.
      if (error instanceof ApiError && error.status === 401) return;
      if (!isGone(error)) toast(messageOf(error));
      go(callLink(id), { replace: true });
    });
  }, []);
  return <Skeleton />;
}

async function find(id: string): Promise<Call | null> {
  try {
    return await data(api.GET("/api/calls/{id}", { params: { path: { id } } }));
  } catch (error) {
    if (id && !isGone(error)) throw error;
    return null;
  }
}

function Outcome({ id }: { id: string }) {
  const call = useResource(async () => (id ? find(id) : null), 2000);
  useEffect(() => {
    ignored.value = ignored.value.filter((each) => each !== id);
  }, []);
  return <Loaded from={call}>{(found) => (found ? <Known call={found} /> : <Gone />)}</Loaded>;
}

function Known({ call }: { call: Call }) {
  const { id, status, answered } = call;
  const title = answered && status !== "answered" ? "You called back" : HEADINGS[status];
  return (
    <Empty icon={status === "missed" && !answered ? PhoneMissed : Phone} title={title}>
      <p class="reason" dir="auto">
        {call.reason}
      </p>
      <p>
        {ownerTime(call.at)}. {zoneNote()}
      </p>
      <div class="buttons onward">
        <AllCalls />
        {answered ? (
          <a class="button primary" href={chatLink(call.conversation)}>
            Open the conversation
          </a>
        ) : (
          status !== "scheduled" && (
            <Button kind="primary" icon={Phone} onClick={() => answer(id)}>
              {status === "ringing" ? "Answer" : "Call back"}
            </Button>
          )
        )}
      </div>
    </Empty>
  );
}

const Gone = () => (
  <Empty icon={PhoneOff} title="This call is no longer here">
    <p>It may have been deleted. You can still write to Iriis.</p>
    <div class="buttons onward">
      <AllCalls />
      <a class="button primary" href={chatLink("main")}>
        Open the chat
      </a>
    </div>
  </Empty>
);

const AllCalls = () => (
  <a class="button plain" href="#/schedule/calls">
    All calls
  </a>
);
