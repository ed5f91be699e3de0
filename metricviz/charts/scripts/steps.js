// Stages whose every position is worked out beforehand, so that a drag only swaps pictures.

import { Plot, POINTING_PIXELS } from "./plot.js";
import { ACCENT, PAPER } from "./shapes.js";
import { Slider } from "./slider.js";
import { button, cheapest, div, element, marked, rounded, setText } from "./text.js";

/** The places of one pair in a picture: a point, or the two ends of a line. */
function placesOf({ x, y, x2, y2 }, pair) {
  return x2 ? { x: [x[pair], x2[pair]], y: [y[pair], y2[pair]] } : { x: [x[pair]], y: [y[pair]] };
}

function withPairMarked(picture, pair) {
  if (!picture.pairs) return picture;
  const at = { ...placesOf(picture.pairs, pair), colour: ACCENT, glides: true };
  const [x, y] = [at.x, at.y].map((ends) => [(ends[0] + ends.at(-1)) / 2]);
  const marks = [
    { kind: "line", ...at, width: 6, colour: PAPER },
    { kind: "line", ...at, width: 3 },
    { kind: "dots", ...at, size: 16, hollow: true, width: 3 },
    { kind: "labels", ...at, x, y, texts: [picture.pairs.label], bold: true, size: 18, halo: true },
  ];
  return { ...picture, marks: [...picture.marks, ...marks] };
}

function saidOf({ pairs }, pair) {
  const spelled = (value) => (typeof value === "number" ? rounded(value) : value);
  return pairs?.words.replace(/\{(\d)\}/g, (_, i) => spelled(pairs.values[i][pair])) ?? "";
}

/** A formula, and then the sentence that names its symbols. */
const explained = (lines = []) =>
  lines.map((words, i) => element("p", { class: i ? "symbols" : "formula" }, ...marked(words)));

/** A lesson has its words beside the pictures. A sequence has a formula under each picture. */
export class SteppedStage {
  constructor(report) {
    // Play skips the steps that are too slow to prepare.
    const move = (at) => (!this.slider.playing || this.data.steps[at].pictures) && this.show(at);
    this.slider = new Slider(move, () => report({ [this.data.setting]: this.step.value }));
    [this.name, this.value] = [element("span"), element("b")];
    [this.words, this.formula] = [div("words"), div("")];
    [this.gallery, this.caption] = [div("gallery"), div("caption")];
    this.another = button("Another pair", () => this.pick(this.pair + 1));
    this.pair = 0;
    const label = div("label", this.name, this.value);
    const dial = div("dial", label, this.slider.node, this.slider.player, this.another);
    const shown = div("shown", this.gallery, this.caption);
    this.node = div("", dial, div("text", this.words, this.formula), shown);
  }

  get step() {
    return this.data.steps[this.at];
  }

  load(data) {
    const [held, { steps, control }] = [this.slider.busy && this.step, data];
    Object.assign(this, { data, at: null });
    this.node.className = `${data.stage} ${data.layout ?? ""} ${steps.length > 1 ? "" : "fixed"}`;
    const [last, longest] = [steps.length - 1, Math.max(...steps.map(({ label }) => label.length))];
    this.slider.configure(control, last || 1, (pixels) => {
      const every = Math.ceil((last * (6 * longest + 6)) / pixels);
      return steps.map(({ label }, i) => ({
        position: i,
        text: (last - i) % every ? "" : label,
        kind: "stop",
      }));
    });
    setText(this.name, control.length > 1 ? `${control}: ` : `${control} = `);
    this.formula.replaceChildren(...explained(data.formula));
    this.pictures = steps.find(({ pictures }) => pictures).pictures;
    this.another.hidden = !this.pictures[0].pairs;
    this.said = this.pictures.map(() => element("p", { class: "said" }));
    this.plots = this.pictures.map((_, i) => this.plot(i));
    const cells = this.plots.map(({ node }, i) =>
      div("cell", node, this.said[i], ...explained(data.formulas?.[i])),
    );
    this.gallery.replaceChildren(...cells);
    if (held) this.set({ [data.setting]: held.value });
  }

  plot(i) {
    const plot = new Plot("", () => [
      `${this.data.table}. ${this.name.textContent}${this.step.label}.`,
      this.said[i].textContent,
      this.step.caption,
    ]);
    const point = (reach) => (offset) => {
      const { pairs } = this.pictures[i];
      if (!pairs) return;
      const away = (_, pair) => {
        const { x, y } = placesOf(pairs, pair);
        return Math.min(...x.map((_, end) => Math.hypot(...offset(x[end], y[end]))));
      };
      const pair = cheapest(pairs.x, away);
      if (pair !== this.pair && away(null, pair) < reach) this.pick(pair);
    };
    plot.listen("pointermove", point(POINTING_PIXELS));
    plot.listen("click", point(Infinity));
    return plot;
  }

  set(settings) {
    const { setting, steps, opening } = this.data;
    const wanted = settings[setting] ?? null;
    const away = ({ value }) => Math.abs((value ?? Infinity) - wanted);
    this.show(wanted === null ? opening : cheapest(steps, away));
  }

  /** A step with no pictures is too slow to prepare. The last ones stay, greyed, until release. */
  show(at) {
    if (at === this.at) return;
    this.at = at;
    const { label, text, pictures, caption = "" } = this.step;
    this.slider.place(at, label);
    setText(this.value, label);
    setText(this.caption, caption);
    this.words.replaceChildren(
      ...text.split("\n\n").map((paragraph) => element("p", {}, ...marked(paragraph))),
    );
    this.gallery.classList.toggle("stale", !pictures);
    this.pictures = pictures ?? this.pictures;
    this.draw("glideTo");
  }

  pick(pair) {
    this.pair = pair;
    this.draw("show");
  }

  draw(how) {
    if (!(this.pair < this.pictures[0].pairs?.x.length)) this.pair = 0;
    for (const [i, picture] of this.pictures.entries()) {
      this.plots[i][how](withPairMarked(picture, this.pair));
      setText(this.said[i], saidOf(picture, this.pair));
    }
  }
}
