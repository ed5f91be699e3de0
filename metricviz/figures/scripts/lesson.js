// A lesson: every position of its control is worked out beforehand, so a drag only swaps them.

import { Plot } from "./plot.js";
import { Slider } from "./slider.js";
import { clamp, element, setText } from "./text.js";

/** **bold**, _{below} and ^{above}, as elements. */
function marked(words) {
  const tags = [null, "b", "sub", "sup"];
  const parts = words.split(/\*\*(.+?)\*\*|_\{(.+?)\}|\^\{(.+?)\}/);
  return parts.flatMap((part, i) =>
    part === undefined ? [] : i % 4 ? element(tags[i % 4], {}, part) : part,
  );
}

export class LessonStage {
  constructor(report) {
    this.slider = new Slider("", {
      onMove: (position) => this.show(Math.round(position * this.last)),
      onStep: (count) => this.show(this.at + count),
      onRelease: () => report({ step: this.data.firstStep + this.at }),
    });
    [this.name, this.value] = [element("span"), element("b")];
    [this.words, this.formula] = [element("div"), element("p", { class: "formula" })];
    [this.gallery, this.caption] = [
      element("div", { class: "gallery" }),
      element("p", { class: "caption" }),
    ];
    this.node = element(
      "div",
      { class: "lesson" },
      element(
        "div",
        { class: "control" },
        element("div", {}, this.name, this.value),
        this.slider.node,
      ),
      element("div", { class: "shown" }, this.gallery, this.caption),
      element("div", { class: "words" }, this.words, this.formula),
    );
  }

  get busy() {
    return this.slider.held;
  }

  load(data) {
    const { steps, control, formula } = data;
    Object.assign(this, { data, at: null, last: steps.length - 1 });
    const every = Math.ceil(steps.map(({ label }) => label).join("   ").length / 50);
    const ticks = steps.map(({ label }, i) => ({
      position: i / this.last,
      text: i % every ? "" : label,
      kind: "stop",
    }));
    this.slider.mark(ticks, 0, this.last);
    this.slider.node.setAttribute("aria-label", control);
    setText(this.name, control.length > 1 ? `${control}: ` : `${control} = `);
    this.formula.replaceChildren(...marked(formula));
    this.plots = steps[0].pictures.map(() => new Plot());
    this.gallery.dataset.layout = data.layout;
    this.gallery.replaceChildren(...this.plots.map(({ node }) => node));
  }

  set({ step = null }) {
    this.show(step === null ? this.data.opening : step - this.data.firstStep);
  }

  show(wanted) {
    const at = clamp(wanted, 0, this.last);
    if (at === this.at) return;
    this.at = at;
    const { label, text, pictures, caption } = this.data.steps[at];
    this.slider.place(at / this.last, at, label);
    setText(this.value, label);
    setText(this.caption, caption);
    this.words.replaceChildren(
      ...text.split("\n\n").map((paragraph) => element("p", {}, ...marked(paragraph))),
    );
    for (const [i, picture] of pictures.entries()) this.plots[i].glideTo(picture);
  }
}
