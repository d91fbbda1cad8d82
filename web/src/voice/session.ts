import { computed, signal } from "@preact/signals";
import type { Schemas } from "../api/client";
import type { TurnEvent } from "../api/events";
import { post } from "../chat/outbox";
import { keep, newId, recall } from "../storage";
import { Captions } from "./captions";
import { Capture } from "./capture";
import { Device } from "./device";
import { Gate } from "./gate";
import { Link, type Target, type ToOwner } from "./link";
import { Player } from "./player";
import type { Pcm } from "./sound";

export type State =
  | "connecting"
  | "blocked"
  | "listening"
  | "waiting"
  | "hearing"
  | "thinking"
  | "speaking"
  | "muted"
  | "asleep";

const PUSH_TO_TALK = "push-to-talk";
// The last syllable is still on its way from the microphone when a finger lifts.
const RELEASE_MS = 200;
const LONGEST_TIMING_MS = 3_600_000;
const NOT_LOADED = "The app's sound could not be loaded. Check your connection, and reload.";

/** From a wake until sleep. Making one opens the microphone and the socket, and `end` closes them. */
export class VoiceSession {
  readonly isMuted = signal(false);
  readonly pushToTalk = signal(recall<boolean>(PUSH_TO_TALK) ?? false);
  readonly isPressed = signal(false);
  /** What the turn is doing, and what the server is waiting for. */
  readonly status = signal("");
  readonly note = signal("");
  readonly problem = signal("");
  readonly ended = signal<Schemas["VoiceAsleep"]["reason"] | "closed" | undefined>(undefined);
  /** Counts the moments at which a question may have come or gone. */
  readonly news = signal(0);

  private readonly device = new Device();
  readonly capture = new Capture(this.device, (chunk) => this.onChunk(chunk));
  private readonly player = new Player(this.device, (frame) => this.onPlayed(frame));
  private readonly link: Link;
  private gate = new Gate();
  private readonly hearsVoice = signal(false);
  private readonly isBusy = signal(false);
  private releasing?: ReturnType<typeof setTimeout>;
  /** Captions whose sound has not been reached. */
  private coming: Schemas["VoiceSay"][] = [];
  private played = 0;
  /** Between a tap on Stop and the server's `clear`. */
  private isStopping = false;
  private mayRepeat = false;
  /** Typed, and not known to have arrived. The server runs an id once. */
  private typed: { id: string; text: string; seen: string[] }[] = [];
  private readonly began = performance.now();
  private readonly timings: Omit<Schemas["VoiceTimings"], "type"> = {
    socket_ms: null,
    microphone_ms: null,
  };

  constructor(
    private readonly target: Target,
    readonly captions = new Captions(),
  ) {
    this.isBusy.value = target.call !== undefined;
    this.link = new Link(target, {
      onMessage: (message) => this.onMessage(message),
      onFrame: (frame, pcm) => this.isStopping || this.player.play(frame, pcm),
      onDrop: () => this.onDrop(),
    });
    this.device.loaded.catch(() => this.ended.peek() || this.fail(NOT_LOADED));
    void this.capture.open().then(() => this.capture.isOpen.peek() && this.time("microphone_ms"));
  }

  readonly state = computed((): State => {
    if (this.ended.value) return "asleep";
    if (this.device.isBlocked.value) return "blocked";
    if (this.isPressed.value) return "hearing";
    if (!this.link.isReady.value) return "connecting";
    if (this.player.isPaused.value) return "hearing";
    if (this.player.hasSound.value) return "speaking";
    if (this.isBusy.value) return "thinking";
    if (this.isMuted.value) return "muted";
    if (!this.capture.isOpen.value) return this.capture.problem.value ? "blocked" : "connecting";
    if (this.pushToTalk.value) return "waiting";
    return this.hearsVoice.value ? "hearing" : "listening";
  });

  /** Of whoever is speaking, from 0 to 1. */
  readonly level = computed(() => {
    if (this.state.value === "speaking") return this.player.level.value;
    const isHeard = this.isPressed.value || !this.pushToTalk.value;
    return isHeard ? this.capture.level.value : 0;
  });

  readonly canStop = computed(
    () => !this.ended.value && (this.isBusy.value || this.player.hasSound.value),
  );

  /** Call it from a tap. */
  unblock() {
    this.device.resume();
    if (!this.capture.isOpen.peek() && !this.isMuted.peek()) void this.capture.open();
  }

  mute(on: boolean) {
    this.isMuted.value = on;
    if (!on) return this.unblock();
    this.capture.close();
    this.finishSpeaking();
  }

  setPushToTalk(on: boolean) {
    this.pushToTalk.value = on;
    keep(PUSH_TO_TALK, on || undefined);
    this.finishSpeaking();
    if (on) this.mute(false);
  }

  press() {
    if (this.isPressed.peek() || !this.capture.isOpen.peek()) return;
    if (!this.releasing) this.link.stream({ type: "press" });
    clearTimeout(this.releasing);
    this.releasing = undefined;
    this.isPressed.value = true;
  }

  release() {
    if (!this.isPressed.peek()) return;
    this.isPressed.value = false;
    this.releasing = setTimeout(() => this.finishSpeaking(), RELEASE_MS);
  }

  stop() {
    this.dropSound();
    this.isStopping = true;
    this.isBusy.value = false;
    this.link.send({ type: "interrupt", frame: this.played });
  }

  /** `seen` are the questions on screen. */
  type(text: string, seen: string[]) {
    const message = { id: newId(), text, seen };
    this.typed.push(message);
    this.captions.hear(text, null);
    this.isBusy.value = true;
    this.problem.value = "";
    this.link.send({ type: "text", ...message });
  }

  end(reason: NonNullable<typeof this.ended.value> = "closed") {
    if (this.ended.peek()) return;
    this.ended.value = reason;
    this.note.value = this.status.value = "";
    this.link.close();
    this.capture.close();
    this.dropSound();
    this.device.close();
    for (const { text, ...rest } of this.typed.splice(0))
      post(this.target.conversation, text, rest);
  }

  private fail(problem: string) {
    this.problem.value = problem;
    this.end();
  }

  private finishSpeaking() {
    clearTimeout(this.releasing);
    this.releasing = undefined;
    this.isPressed.value = this.hearsVoice.value = false;
    this.gate = new Gate();
    this.link.stream({ type: "release" });
  }

  private dropSound() {
    this.player.clear();
    this.coming = [];
  }

  private time(step: "socket_ms" | "microphone_ms") {
    this.timings[step] ??= Math.min(performance.now() - this.began, LONGEST_TIMING_MS);
    this.link.send({ type: "timings", ...this.timings });
  }

  private onChunk(chunk: Pcm) {
    if (this.isPressed.peek() || this.releasing) this.link.stream(chunk);
    else if (!this.pushToTalk.peek()) {
      for (const each of this.gate.pass(chunk)) this.link.stream(each);
      this.hearsVoice.value = this.gate.hearsVoice;
    }
  }

  private onPlayed(frame: number) {
    this.played = frame;
    this.link.send({ type: "heard", frame });
    this.showReached();
  }

  private showReached() {
    while (this.coming[0] && this.player.hasReached(this.coming[0].frame)) {
      this.captions.say(this.coming[0].text, this.coming[0].turn, { mayRepeat: this.mayRepeat });
      this.coming.shift();
      this.mayRepeat = false;
    }
  }

  private onDrop() {
    this.note.value = ""; // The socket that brought it will never take it back.
    this.mayRepeat = true;
    this.dropSound();
    this.played = 0;
  }

  private onMessage(message: ToOwner) {
    switch (message.type) {
      case "ready":
        this.problem.value = "";
        this.time("socket_ms");
        if (this.isStopping) this.stop();
        for (const each of this.typed) this.link.send({ type: "text", ...each });
        break;
      case "pause":
        return this.player.pause();
      case "resume":
        return this.player.resume();
      case "clear":
        this.isStopping = false;
        return this.dropSound();
      case "transcript":
        this.captions.hear(message.text, message.turn);
        this.typed = this.typed.filter((each) => each.text !== message.text);
        if (!message.turn) break;
        this.isBusy.value = true;
        this.problem.value = "";
        this.news.value++;
        break;
      case "say":
        if (this.isStopping) break;
        this.coming.push(message);
        return this.showReached();
      case "event":
        return this.onEvent(message.turn, message as unknown as TurnEvent);
      case "idle":
        this.isBusy.value = false;
        this.status.value = "";
        break;
      case "note":
        this.note.value = message.text;
        break;
      case "problem":
        if (message.fatal) return this.fail(message.detail);
        this.problem.value = message.detail;
        break;
      case "asleep":
        return this.end(message.reason);
    }
  }

  private onEvent(turn: string, event: TurnEvent) {
    // As when a question is answered by its button.
    if (event.name === "tool" && event.data.status === "started") this.isBusy.value = true;
    this.captions.apply(turn, event);
    this.status.value = event.name === "status" ? event.data.text : "";
    if (event.name !== "status") this.news.value++;
  }
}
