import { signal } from "@preact/signals";
import { Upload } from "lucide-preact";
import { messageOf, type Schemas, send } from "../api/client";
import { counted } from "../format";
import { FileButton } from "../ui/FileButton";
import { Row, Section } from "../ui/Layout";
import { Notice } from "../ui/States";
import { changing } from "./items";

type Report = Schemas["ImportReport"];

// Outside the component, so that an import is still there after a look at another screen.
const state = signal<{ busy?: boolean; report?: Report; problem?: string }>({});

async function upload(files: File[]) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  state.value = { busy: true };
  try {
    // Not through `api`, whose time limit a large export would pass.
    const response = await changing(send(new Request("/api/import", { method: "POST", body })));
    state.value = { report: await response.json() };
  } catch (error) {
    state.value = { problem: messageOf(error) };
  }
}

export function Import() {
  const { busy, report, problem } = state.value;
  return (
    <Section title="Import" note="Importing again adds only what is new.">
      <div class="card">
        <Row
          title="ChatGPT history, or notes"
          note={
            busy
              ? "Importing. A large export takes a few minutes; keep the app open."
              : "ChatGPT’s data export, Markdown or text files, or a zip of them."
          }
        >
          <FileButton icon={Upload} busy={busy} multiple onChoose={upload}>
            Choose
          </FileButton>
        </Row>
      </div>
      {problem && <Notice tone="bad">{problem}</Notice>}
      <div role="status">{report && <Outcome report={report} />}</div>
    </Section>
  );
}

function Outcome({ report }: { report: Report }) {
  const listed = (key: keyof Report["items"]) =>
    (["conversations", "messages", "items"] as const)
      .filter((name) => report[name][key])
      .map((name) => counted(report[name][key], name.slice(0, -1)))
      .join(", ");
  const old = listed("already_there");
  return (
    <div class="card">
      <Row title={`Added ${listed("added") || "nothing"}`} note={old && `Already there: ${old}`} />
      {report.corrected > 0 && (
        <Row title={`Corrected ${counted(report.corrected, "earlier item")}`} />
      )}
      {report.left_out.map(({ unit, reason, count, files }) => (
        <Row
          key={unit + reason}
          title={`Left out ${counted(count, unit)}`}
          note={`${reason} (${files.join(", ")})`}
        />
      ))}
    </div>
  );
}
