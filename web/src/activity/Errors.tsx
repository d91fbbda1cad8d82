import { CircleCheck } from "lucide-preact";
import { api, data } from "../api/client";
import { usePages } from "../api/resource";
import { momentOf } from "../format";
import { Fold, Row, Verbatim } from "../ui/Layout";
import { LoadedList } from "../ui/Loaded";
import { Prose } from "../ui/Prose";
import { Empty } from "../ui/States";

export function Errors() {
  const errors = usePages((query) => data(api.GET("/api/errors", { params: { query } })), 5000);
  const empty = (
    <Empty icon={CircleCheck} title="No errors">
      <p>The latest warnings and errors of every part of Iriis would be here.</p>
    </Empty>
  );
  return (
    <LoadedList from={errors} empty={empty}>
      {(items) => (
        <div class="card">
          {items.map(({ id, at, source, message, trace }) => {
            const note = `${momentOf(at)} · ${source} · ${id}`;
            const row = <Row key={id + at} title={<Prose text={message} />} note={note} />;
            if (!trace) return row;
            return (
              <Fold key={id + at} summary={row}>
                <Verbatim text={trace} />
              </Fold>
            );
          })}
        </div>
      )}
    </LoadedList>
  );
}
