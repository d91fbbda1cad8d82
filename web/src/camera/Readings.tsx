import { momentOf } from "../format";
import { Row } from "../ui/Layout";
import { Badge } from "../ui/States";
import { amountOf, type State } from "./messages";

const SOURCES = { model: "by the model", dial: "by the needle", digits: "by the digits" };

export function Readings({ readings }: { readings: Omit<State["readings"][number], "step">[] }) {
  return (
    <>
      {readings.map((each, place) => (
        <Row
          key={place}
          title={
            <>
              <strong>{amountOf(each)}</strong> <bdi>{each.name}</bdi>
            </>
          }
          note={`${momentOf(each.at)} · ${SOURCES[each.source]}`}
        >
          {each.in_range === false && <Badge tone="bad">Out of range</Badge>}
        </Row>
      ))}
    </>
  );
}
