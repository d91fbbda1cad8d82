import { AudioLines } from "lucide-preact";
import { api, data, type Schemas } from "../api/client";
import { usePages } from "../api/resource";
import { counted, dotted, momentOf, seconds } from "../format";
import { Row } from "../ui/Layout";
import { LoadedList } from "../ui/Loaded";
import { Badge, Empty } from "../ui/States";

const STEPS = {
  socket_ms: "connected",
  microphone_ms: "microphone",
  warm_ms: "speech models",
  first_sound_ms: "first sound",
};
const ENDINGS: Record<string, string> = {
  asked: "slept when asked",
  silence: "slept after silence",
};

export function Wakes() {
  const wakes = usePages(
    (query) => data(api.GET("/api/voice/sessions", { params: { query } })),
    5000,
  );
  const empty = (
    <Empty icon={AudioLines} title="No spoken conversations yet">
      <p>Each time that you talk to Iriis, this shows how soon it was ready.</p>
    </Empty>
  );
  return (
    <LoadedList from={wakes} empty={empty}>
      {(items) => (
        <div class="card">
          {items.map((wake) => (
            <Row key={wake.id} title={momentOf(wake.began)} note={factsOf(wake)}>
              {wake.by_call && <Badge>Call</Badge>}
            </Row>
          ))}
        </div>
      )}
    </LoadedList>
  );
}

function factsOf({ timings, resumes, asleep }: Schemas["LoggedWake"]): string {
  const steps = Object.entries(STEPS).map(([name, words]) => {
    const ms = timings[name];
    return ms !== undefined && `${words} ${seconds(ms / 1000)}`;
  });
  const facts = [...steps, resumes && counted(resumes, "reconnection"), ENDINGS[asleep ?? ""]];
  return dotted(facts);
}
