import { Send } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { api, data, type Schemas } from "../api/client";
import { type Resource, useResource } from "../api/resource";
import { timeOf } from "../format";
import { Button } from "../ui/Button";
import { askFirst, closeDialog, openDialog } from "../ui/dialogs";
import { Row, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Prose } from "../ui/Prose";
import { Secret } from "../ui/Secret";
import { Badge, Notice } from "../ui/States";

type State = Resource<Schemas["TelegramState"]>;

const HOW_TO_BEGIN =
  "Make a bot with @BotFather in Telegram, put its token in `TELEGRAM_BOT_TOKEN`, and restart Iriis.";

export function Telegram() {
  const state = useResource(() => data(api.GET("/api/telegram")), 2000);
  const pair = () => openDialog("Pair Telegram", <Code state={state} />);
  const unpair = () =>
    askFirst("Unpair Telegram?", "Iriis stops listening and writing to that chat.", "Unpair", () =>
      api.DELETE("/api/telegram/pairing").then(state.load),
    );
  return (
    <Section title="Telegram" note="Chat with Iriis there, and get its reminders and reports.">
      <Loaded from={state}>
        {({ configured, bot, paired, owner, conversation, problem }) =>
          configured ? (
            <>
              {problem && <Notice tone="warn">{problem}</Notice>}
              <div class="card">
                <Row
                  title={
                    <>
                      {bot ? `@${bot}` : "Your bot"} {paired && <Badge tone="good">Paired</Badge>}
                    </>
                  }
                  note={
                    paired
                      ? `With ${owner} · messages go to “${conversation}”`
                      : "It answers nobody until it is paired."
                  }
                >
                  {paired ? (
                    <Button onClick={unpair}>Unpair</Button>
                  ) : (
                    <Button icon={Send} onClick={pair}>
                      Pair
                    </Button>
                  )}
                </Row>
              </div>
            </>
          ) : (
            <div class="card">
              <Row title={<Prose text={HOW_TO_BEGIN} />}>
                <Badge>Off</Badge>
              </Row>
            </div>
          )
        }
      </Loaded>
    </Section>
  );
}

function Code({ state }: { state: State }) {
  const made = useResource(() => data(api.POST("/api/telegram/pairing")));
  const paired = state.value.value?.paired;
  useEffect(() => {
    if (paired) closeDialog();
  }, [paired]);
  return (
    <Loaded from={made}>
      {({ code, url, expires }) => (
        <>
          <p>Send this code to your bot. It works once, until {timeOf(expires)}.</p>
          <Secret text={code} label="Copy the code" />
          {url && (
            <a class="button primary" href={url} target="_blank" rel="noreferrer">
              Open in Telegram
            </a>
          )}
        </>
      )}
    </Loaded>
  );
}
