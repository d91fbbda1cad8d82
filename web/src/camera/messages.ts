import type { Schemas } from "../api/client";

type Names<Kinds extends string> = `Camera${Kinds}` & keyof Schemas;

/** What is left out stays as it is. */
export type Settings = Partial<Omit<Schemas["CameraSet"], "type">>;

export type FromCamera =
  | Schemas[Names<"Start" | "Ask" | "Begin" | "Move" | "Review" | "AskReport" | "Signal">]
  | ({ type: "set" } & Settings);

export type CameraEvent = Schemas[
  | Names<"Hello" | "FrameAck" | "Perception" | "State" | "Thinking" | "Answer" | "Remark">
  | Names<"Alert" | "FollowUp" | "Job" | "Report" | "Peer" | "Signalled" | "Beat" | "Problem">];

export type State = Schemas["CameraState"];
export type Percept = Schemas["CameraPerception"]["percept"];
export type Run = NonNullable<State["run"]>;
export type Safety = Schemas["CameraAnswer"]["status"];

/** The conversation that keeps what is asked of a camera. */
export const CONVERSATION = "camera";
export const LONGEST_WORDS = 2000;

const figures = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 8 });

export const amountOf = ({ value, unit }: { value: number; unit: string }) =>
  `${figures.format(value)} ${unit}`.trim();
