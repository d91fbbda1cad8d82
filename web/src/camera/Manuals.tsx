import { BookOpen, Plus, Trash2 } from "lucide-preact";
import { api, data, type Schemas } from "../api/client";
import { usePages } from "../api/resource";
import { dateOf } from "../format";
import { Button } from "../ui/Button";
import { askFirst } from "../ui/dialogs";
import { FileButton } from "../ui/FileButton";
import { Row, Section } from "../ui/Layout";
import { LoadedList } from "../ui/Loaded";
import { Prose } from "../ui/Prose";
import { Empty, type Status, StatusBadge } from "../ui/States";
import { useUpload } from "./useUpload";

type Manual = Schemas["Manual"];

const STATUSES: Record<Manual["status"], Status> = {
  reading: ["plain", "Reading"],
  ready: ["good", "Ready"],
  failed: ["bad", "Failed"],
};

export function Manuals() {
  const manuals = usePages((query) => data(api.GET("/api/manuals", { params: { query } })), 2000);
  const upload = useUpload((file) =>
    api.POST("/api/manuals", { body: { file } }).then(manuals.load),
  );
  const erase = ({ id }: Manual) =>
    askFirst("Delete this manual?", "Its file is deleted too.", "Delete", () =>
      api.DELETE("/api/manuals/{id}", { params: { path: { id } } }).finally(manuals.load),
    );
  const empty = (
    <Empty icon={BookOpen} title="No manuals yet">
      <p>Add a PDF or another document about your equipment.</p>
    </Empty>
  );
  const action = (
    <FileButton kind="primary" icon={Plus} {...upload.button}>
      Add
    </FileButton>
  );
  return (
    <Section
      title="Manuals"
      note="Iriis consults them when you ask about what the camera sees."
      action={action}
    >
      {upload.status}
      <LoadedList from={manuals} empty={empty}>
        {(all) => (
          <div class="card">
            {all.map((each) => (
              <Row
                key={each.id}
                title={
                  <a href={each.url} target="_blank" rel="noreferrer">
                    <bdi>{each.name}</bdi>
                  </a>
                }
                note={<Prose text={each.problem || dateOf(each.created)} />}
              >
                <StatusBadge of={STATUSES[each.status]} />
                <Button icon={Trash2} label={`Delete ${each.name}`} onClick={() => erase(each)} />
              </Row>
            ))}
          </div>
        )}
      </LoadedList>
    </Section>
  );
}
