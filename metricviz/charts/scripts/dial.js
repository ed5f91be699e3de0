// The λ control: a slider on a log scale with a stop for zero, and a field to type a value in.

import { nearestPenalty, ticksOf } from "./scale.js";
import { Slider } from "./slider.js";
import { div, element, rounded, setText } from "./text.js";

const LARGEST = 1e300;

export class Dial {
  /** `onChange` comes at every move. `onRelease` gets λ, or null for the suggested one. */
  constructor(onChange, onRelease) {
    Object.assign(this, { onChange, onRelease, chosen: null });
    const move = (position) => {
      this.stopTyping("");
      this.set(this.stops[position]);
    };
    this.slider = new Slider(move, () => onRelease(this.chosen));
    this.field = element("input", { "aria-label": "Type a value", autocomplete: "off" });
    this.field.addEventListener("change", () => this.readField());
    this.field.addEventListener("focus", () => {
      this.slider.release();
      this.field.select();
    });
    this.field.addEventListener("input", () => {
      this.typing = true;
    });
    this.remark = div("remark");
    this.problem = element("p", { class: "problem", role: "alert" });
    const value = element("label", { class: "value" }, "λ =", this.field);
    this.node = div("dial", value, this.remark, this.slider.node, this.slider.player, this.problem);
  }

  /** `stops` are zero, and then λs that rise by equal factors. */
  configure({ stops, suggested }) {
    Object.assign(this, { stops, suggested });
    this.axis = { range: [stops[1], stops.at(-1)], log: true, zero: true };
    this.slider.configure("λ", stops.length - 1, (pixels) => [
      ...ticksOf(this.axis, pixels / 64).map(([value, text]) => ({
        position: nearestPenalty(stops, value),
        text,
      })),
      { position: nearestPenalty(stops, suggested), kind: "suggested" },
    ]);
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
    const words = this.spell(this.penalty);
    this.slider.place(nearestPenalty(this.stops, this.penalty), words);
    if (!this.typing) this.field.value = words;
    this.onChange();
  }

  settle(chosen) {
    this.slider.halt();
    this.stopTyping("");
    this.set(chosen);
    this.onRelease(chosen);
  }

  stopTyping(problem) {
    this.typing = false;
    setText(this.problem, problem);
  }

  readField() {
    const typed = this.field.value.trim().replace("−", "-");
    // 19,700 is how the field itself writes thousands. Any other comma is a decimal one.
    const grouped = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(typed);
    const value = Number(grouped ? typed.replaceAll(",", "") : typed.replace(",", "."));
    if (typed && value >= 0 && value <= LARGEST) return this.settle(Math.abs(value));
    this.stopTyping("λ must be a number from 0 to 1e300, such as 320 or 1e-4.");
    return this.set(this.chosen);
  }
}
