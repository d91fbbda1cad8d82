import { computed, signal } from "@preact/signals";
import type { TurnEvent } from "../api/events";
import { withoutHandles } from "../files/handles";
import { newId } from "../storage";
import { announce } from "../ui/toast";
import { editFor, type Outcome } from "../voice/captions";
import { amountOf, type CameraEvent, type Safety } from "./messages";

const KEPT = 30;
const SHOWN = 3;
const CUT_OFF = "The connection ended first. Look for the result in the chat.";
const HEADINGS = { coach: "Coach", notice: "Noticed", alert: "Alert" };
const JOBS = { review: "Review", report: "Report" };
const WORK = { review: "Reviewing", report: "Writing the report" };

/** A question with its answer and follow-up, a remark, or a job. */
export interface Entry {
  key: string;
  turn?: string | null;
  question?: string;
  heading?: string;
  /** What is being waited for. */
  waiting?: string;
  say?: string;
  status?: Safety;
  reading?: string;
  problem?: string;
  report?: { name: string; url: string };
  outcome: Outcome;
  /** It is shown from its start, not its end. */
  isLong?: boolean;
  isPutAway?: boolean;
}

/** What is said over the picture. A question puts away what came before, until that has news. */
export class Feed {
  private readonly entries = signal<Entry[]>([]);
  readonly shown = computed(() => this.entries.value.filter((e) => !e.isPutAway).slice(-SHOWN));

  putAway() {
    this.entries.value = this.entries.peek().map((each) => ({ ...each, isPutAway: true }));
  }

  /** What ends while the socket is down is never told. */
  cutOff() {
    this.entries.value = this.entries
      .peek()
      .map((each) => (each.waiting ? { ...each, waiting: "", problem: CUT_OFF } : each));
  }

  apply(event: CameraEvent) {
    switch (event.type) {
      case "thinking": {
        const { look, kind, question, turn } = event;
        if (kind === "agent") {
          this.change(look, { heading: "Iriis looks through the camera", waiting: question });
        } else if (kind === "question") {
          if (!this.find(look)) this.putAway();
          // After a drop, a turn that is still open is told again from its start.
          this.settle(look, { ...blank(look), question, turn, waiting: "Looking" });
        }
        break;
      }
      case "answer": {
        const { look, say, status, reading, problem } = event;
        const said = problem ? { problem } : { say, status };
        this.settle(look, { ...said, reading: reading ? amountOf(reading) : "" });
        return announce(problem ?? say);
      }
      case "alert":
      case "coach":
      case "notice": {
        const { type, say, status } = event;
        const reading = event.type === "alert" && event.reading ? amountOf(event.reading) : "";
        const isRepeat = this.shown.peek().at(-1)?.say === say && !reading;
        if (!isRepeat) this.change(newId(), { heading: HEADINGS[type], say, status, reading });
        return announce(say);
      }
      case "follow_up":
        return this.followUp(event.turn, event as unknown as TurnEvent);
      case "job": {
        const { id, kind, status, detail } = event;
        const heading = JOBS[kind];
        if (status === "running") return this.settle(id, { heading, waiting: WORK[kind] });
        if (status === "failed") return this.settle(id, { heading, problem: detail });
        this.settle(id, {
          heading,
          isLong: true,
          outcome: { text: withoutHandles(detail), receipts: [], files: [] },
        });
        return announce(`The ${kind} is ready.`);
      }
      case "report":
        return this.showReport(event.job, event);
    }
  }

  showReport(job: string, report: Entry["report"]) {
    this.settle(job, { heading: JOBS.report, report });
  }

  private followUp(turn: string, event: TurnEvent) {
    const edit =
      event.name === "sentence"
        ? ({ text }: Outcome) => ({ text: text + event.data.text })
        : editFor(event);
    const { key, outcome, waiting } =
      this.entries.peek().find((each) => each.turn === turn) ?? blank(turn);
    if (edit) this.change(key, { turn, outcome: { ...outcome, ...edit(outcome) } });
    // A turn that is stopped may have had no answer.
    if (waiting && ["done", "error"].includes(event.name)) this.change(key, { waiting: "" });
  }

  private find(key: string) {
    return this.entries.peek().find((each) => each.key === key);
  }

  private settle(key: string, part: Partial<Entry>) {
    this.change(key, { waiting: "", problem: "", ...part });
  }

  /** One that is on show keeps its place. */
  private change(key: string, part: Partial<Entry>) {
    const [entries, was] = [this.entries.peek(), this.find(key) ?? blank(key)];
    const entry = { ...was, ...part, isPutAway: false };
    this.entries.value = this.shown.peek().includes(was)
      ? entries.with(entries.indexOf(was), entry)
      : [...entries.filter((each) => each !== was), entry].slice(-KEPT);
  }
}

const blank = (key: string): Entry => ({ key, outcome: { text: "", receipts: [], files: [] } });
