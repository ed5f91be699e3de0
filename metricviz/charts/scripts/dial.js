// The λ control: a slider on a log scale with a stop for zero, a typed value, and Play.

import { scaleOf, ticksOf, ZERO_GAP } from "./scale.js";
import { Player, Slider } from "./slider.js";
import { clamp, div, element, rounded, setText } from "./text.js";

const LARGEST = 1e300;

export class Dial {
  /** `onChange` comes at every move. `onRelease` gets λ, or null for the suggested one. */
  constructor(onChange, onRelease) {
    Object.assign(this, { onChange, onRelease, chosen: null });
    this.player = new Player(
      () => (this.chosen === null ? 0 : this.positionOf(this.chosen)),
      (position) => this.set(this.penaltyAt(position)),
      () => this.settle(this.chosen),
    );
    this.slider = new Slider("λ", this.player, {
      onMove: (position) => this.move(this.penaltyAt(position)),
      onStep: (count) => this.move(this.stopAfter(count)),
      onRelease: () => onRelease(this.chosen),
    });
    this.field = element("input", {
      type: "text",
      "aria-label": "Type a value",
      autocomplete: "off",
      spellcheck: "false",
    });
    this.field.addEventListener("change", () => this.readField());
    this.field.addEventListener("focus", () => {
      this.player.pause();
      this.field.select();
    });
    for (const type of ["input", "blur"]) {
      this.field.addEventListener(type, () => {
        this.typing = type === "input";
      });
    }
    this.remark = div("remark");
    this.problem = element("p", { class: "problem", role: "alert" });
    this.node = div(
      "dial",
      element("label", { class: "value" }, "λ =", this.field),
      this.remark,
      div("run", this.slider.node),
      this.player.node,
      this.problem,
    );
    new ResizeObserver(() => this.axis && this.markTicks()).observe(this.slider.node);
  }

  /** `stops` rise, and are what arrow keys visit. */
  configure({ stops, suggested }) {
    Object.assign(this, { stops, suggested });
    const positive = stops.filter((stop) => stop > 0);
    this.axis = { range: [positive[0], positive.at(-1)], log: true, zero: true };
    this.scale = scaleOf(this.axis);
    this.markTicks();
  }

  get busy() {
    return this.slider.busy;
  }

  get penalty() {
    return this.chosen ?? this.suggested;
  }

  /** A λ that the user gave keeps its digits. */
  spell(penalty) {
    return rounded(penalty, penalty === this.suggested ? 3 : 6);
  }

  set(chosen) {
    this.chosen = chosen;
    const { penalty } = this;
    const words = this.spell(penalty);
    this.slider.place(this.positionOf(penalty), penalty, words);
    if (!this.typing) this.field.value = words;
    this.onChange();
  }

  move(chosen) {
    this.player.halt();
    this.typing = false;
    setText(this.problem, "");
    if (chosen !== this.chosen) this.set(chosen);
  }

  settle(chosen) {
    this.move(chosen);
    this.set(chosen);
    this.onRelease(chosen);
  }

  positionOf(penalty) {
    return penalty > 0 ? Math.max(this.scale(penalty), ZERO_GAP / 2) : 0;
  }

  penaltyAt(position) {
    if (position < ZERO_GAP / 2) return 0;
    const [low, high] = this.axis.range;
    const exact = low * (high / low) ** ((position - ZERO_GAP) / (1 - ZERO_GAP));
    return clamp(Number(exact.toPrecision(2)), low, high);
  }

  stopAfter(count) {
    const ahead = this.stops.filter((stop) => (stop - this.penalty) * count > 0);
    if (count < 0) ahead.reverse();
    return ahead.slice(0, Math.abs(count)).at(-1) ?? this.penalty;
  }

  markTicks() {
    const room = Math.max(this.slider.node.clientWidth / 64, 3);
    const ticks = ticksOf(this.axis, room).map(([value, text]) => ({
      position: this.scale(value),
      text,
    }));
    ticks.push({ position: this.positionOf(this.suggested), kind: "suggested" });
    this.slider.mark(ticks, this.stops[0], this.stops.at(-1));
  }

  readField() {
    const typed = this.field.value.trim().replace("−", "-");
    // 19,700 is how the field itself writes thousands. Any other comma is a decimal one.
    const grouped = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(typed);
    const value = Number(grouped ? typed.replaceAll(",", "") : typed.replace(",", "."));
    this.typing = false;
    if (typed && value >= 0 && value <= LARGEST) return this.settle(Math.abs(value));
    this.set(this.chosen);
    return setText(this.problem, "λ must be a number from 0 to 1e300, such as 320 or 1e-4.");
  }
}
