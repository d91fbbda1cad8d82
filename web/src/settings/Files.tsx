import { Paperclip, Trash2 } from "lucide-preact";
import { api, data } from "../api/client";
import { usePages } from "../api/resource";
import { FileRow } from "../files/Files";
import type { StoredFile } from "../files/kinds";
import { briefly } from "../format";
import { Button } from "../ui/Button";
import { askFirst } from "../ui/dialogs";
import { Section } from "../ui/Layout";
import { LoadedList } from "../ui/Loaded";
import { Empty } from "../ui/States";

export function Files() {
  const files = usePages((query) => data(api.GET("/api/files", { params: { query } })));
  const erase = ({ id, name }: StoredFile) =>
    askFirst(
      "Delete this file?",
      `“${name}” goes for good. Its message stays, with what Iriis said about it.`,
      "Delete",
      () => api.DELETE("/api/files/{id}", { params: { path: { id } } }).finally(files.load),
    );
  const empty = (
    <Empty icon={Paperclip} title="No files yet">
      <p>Attach, paste or drop one in the chat.</p>
    </Empty>
  );
  return (
    <Section title="Files" note="What you have sent, and what Iriis has made.">
      <LoadedList from={files} empty={empty}>
        {(items) => (
          <ul class="card stored-files">
            {items.map((file) => (
              <li key={file.id}>
                <FileRow file={file} note={briefly(file.created)}>
                  <Button icon={Trash2} label={`Delete ${file.name}`} onClick={() => erase(file)} />
                </FileRow>
              </li>
            ))}
          </ul>
        )}
      </LoadedList>
    </Section>
  );
}
