// The λ control: a slider on a log scale with a stop for zero, a typed value, Play and a reset.

import { nearestPenalty, scaleOf, ticksOf, ZERO_GAP } from "./scale.js";
import { Player, Slider } from "./slider.js";
import { button, clamp, div, element, rounded, setText } from "./text.js";

const LARGEST = 1e300;

export class Dial {
  /** Both callbacks get λ, or null for the default. `onChange` comes at every move. */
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
    this.reset = button("", () => this.settle(null), { class: "reset" });
    this.ends = [element("span"), element("span")];
    this.problem = element("p", { class: "problem", role: "alert" });
    this.node = div(
      "dial",
      element("label", { class: "value" }, "λ =", this.field),
      div("run", div("ends", ...this.ends), this.slider.node),
      this.player.node,
      this.reset,
      this.problem,
    );
    new ResizeObserver(() => this.axis && this.markTicks()).observe(this.slider.node);
  }

  /** `stops` rise, and are what arrow keys visit. With `snaps`, a drag visits only those too. */
  configure({ stops, ends, suggested, resetLabel, snaps }) {
    Object.assign(this, { stops, suggested, snaps });
    const positive = stops.filter((stop) => stop > 0);
    this.axis = { range: [positive[0], positive.at(-1)], log: true, zero: stops[0] === 0 };
    this.scale = scaleOf(this.axis);
    for (const [i, words] of ends.entries()) setText(this.ends[i], words);
    setText(this.reset, resetLabel);
    this.markTicks();
  }

  get busy() {
    return this.slider.busy;
  }

  /** The λ on show: null only where the default is no single λ. */
  get penalty() {
    return this.chosen ?? this.suggested;
  }

  /** A λ that the user gave keeps its digits. */
  spell(penalty) {
    return penalty === null ? "all" : rounded(penalty, penalty === this.suggested ? 3 : 6);
  }

  set(chosen) {
    this.chosen = chosen;
    const { penalty } = this;
    const words = this.spell(penalty);
    this.slider.place(penalty === null ? null : this.positionOf(penalty), penalty ?? 0, words);
    this.reset.setAttribute("aria-pressed", chosen === null);
    if (!this.typing) this.field.value = words;
    this.onChange(penalty);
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
    return penalty > 0 ? Math.max(this.scale(penalty), this.axis.zero ? ZERO_GAP / 2 : 0) : 0;
  }

  penaltyAt(position) {
    const {
      range: [low, high],
      zero,
    } = this.axis;
    const gap = zero ? ZERO_GAP : 0;
    if (position < gap / 2) return 0;
    const exact = low * (high / low) ** clamp((position - gap) / (1 - gap), 0, 1);
    if (this.snaps) return this.stops[nearestPenalty(this.stops, exact)];
    return clamp(Number(exact.toPrecision(2)), low, high);
  }

  stopAfter(count) {
    const from = this.penalty ?? this.penaltyAt(0.5);
    const ahead = this.stops.filter((stop) => (count > 0 ? stop > from : stop < from));
    return (
      ahead.at(count > 0 ? Math.min(count, ahead.length) - 1 : Math.max(count, -ahead.length)) ??
      from
    );
  }

  markTicks() {
    const room = Math.max(this.slider.node.clientWidth / 64, 3);
    const ticks = ticksOf(this.axis, room).map(([value, text]) => ({
      position: this.scale(value),
      text,
    }));
    if (this.suggested !== null)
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
