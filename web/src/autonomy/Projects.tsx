import { Plus, Sprout } from "lucide-preact";
import { api, data, type Schemas } from "../api/client";
import { useResource } from "../api/resource";
import { Markdown } from "../markdown/Markdown";
import { Button } from "../ui/Button";
import { askFirst, DialogForm, openDialog } from "../ui/dialogs";
import { Field, type Fields, Select } from "../ui/Form";
import { Fold, Labelled, Row, Section } from "../ui/Layout";
import { Loaded } from "../ui/Loaded";
import { Badge, Empty } from "../ui/States";
import { Words } from "../ui/Words";

type Project = Schemas["Project"];
type Reload = () => Promise<void>;

const KINDS = { project: "Project", hobby: "Hobby" };
const SOURCES = { owner: "from you", autonomy: "Iriis’s own idea" };

export function Projects() {
  const projects = useResource(() => data(api.GET("/api/projects")), 5000);
  const action = (
    <Button kind="primary" icon={Plus} onClick={() => openNew(projects.load)}>
      Add
    </Button>
  );
  return (
    <Section title="Projects and hobbies" note="What Iriis spends its own time on." action={action}>
      <Loaded from={projects}>
        {({ items }) =>
          items.length ? (
            <div class="card">
              {items.map((each) => (
                <Entry key={each.id} project={each} onChange={projects.load} />
              ))}
            </div>
          ) : (
            <Empty icon={Sprout} title="No projects or hobbies yet">
              <p>Give Iriis something to work on. It also takes up some by itself.</p>
            </Empty>
          )
        }
      </Loaded>
    </Section>
  );
}

function openNew(reload: Reload) {
  async function save(field: Fields) {
    const body = { title: field("title"), kind: field("kind") as Project["kind"] };
    await api.POST("/api/projects", { body });
    await reload();
  }
  openDialog(
    "Add a project or hobby",
    <DialogForm action="Save" onSubmit={save}>
      <Field label="Title" name="title" dir="auto" maxLength={200} required />
      <Select label="Kind" name="kind" initial="project" options={Object.entries(KINDS)} />
    </DialogForm>,
  );
}

function Entry({ project, onChange }: { project: Project; onChange: Reload }) {
  const { id, title, kind, source, active, notes } = project;
  const params = { path: { id } };
  const toggle = () =>
    api.PATCH("/api/projects/{id}", { params, body: { active: !active } }).finally(onChange);
  const erase = () =>
    askFirst(
      `Delete this ${kind}?`,
      "Iriis may think of it again. To prevent that, set it aside instead.",
      "Delete",
      () => api.DELETE("/api/projects/{id}", { params }).finally(onChange),
    );
  const summary = (
    <Row title={<Words text={title} />} note={`${KINDS[kind]} · ${SOURCES[source]}`}>
      {!active && <Badge>Set aside</Badge>}
    </Row>
  );
  return (
    <Fold summary={summary}>
      <div class="stack">
        <Labelled label="Latest notes">
          {notes ? <Markdown text={notes} /> : <p class="muted">It has not worked on this yet.</p>}
        </Labelled>
        <div class="buttons">
          <Button onClick={erase}>Delete</Button>
          <Button onClick={toggle}>{active ? "Set aside" : "Take up again"}</Button>
        </div>
      </div>
    </Fold>
  );
}
