// Stages whose every position is worked out beforehand, so that a drag only swaps pictures.

import { Plot, POINTING_PIXELS } from "./plot.js";
import { ACCENT, PAPER } from "./shapes.js";
import { Player, Slider } from "./slider.js";
import { button, cheapest, clamp, div, element, marked, rounded, setText } from "./text.js";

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

const explained = ([formula, symbols]) => [
  element("p", { class: "formula" }, ...marked(formula)),
  element("p", { class: "symbols" }, ...marked(symbols)),
];

class SteppedStage {
  constructor(report) {
    const release = () => report({ [this.data.setting]: this.step.value });
    const follow = (position) => this.show(Math.round(position * this.last));
    this.player = new Player(
      () => this.at / this.last,
      (position) => this.data.steps[Math.round(position * this.last)].pictures && follow(position),
      release,
    );
    this.slider = new Slider("", this.player, {
      onMove: follow,
      onStep: (count) => this.show(this.at + count),
      onRelease: release,
    });
    [this.name, this.value] = [element("span"), element("b")];
    [this.words, this.gallery] = [div("words"), div("gallery")];
    this.caption = element("p", { class: "caption" });
    this.another = button("Another pair", () => this.pick(this.pair + 1));
    this.pair = 0;
    new ResizeObserver(() => this.markTicks()).observe(this.slider.node);
  }

  get busy() {
    return this.slider.busy;
  }

  get step() {
    return this.data.steps[this.at];
  }

  load(data) {
    const held = this.busy && this.step;
    Object.assign(this, { data, at: null, last: Math.max(data.steps.length - 1, 1) });
    this.node.classList.toggle("fixed", data.steps.length === 1);
    this.markTicks();
    this.slider.node.setAttribute("aria-label", data.control);
    setText(this.name, data.control.length > 1 ? `${data.control}: ` : `${data.control} = `);
    this.pictures = data.steps.find(({ pictures }) => pictures).pictures;
    this.another.hidden = !this.pictures[0].pairs;
    this.said = this.pictures.map(() => element("p", { class: "said" }));
    this.plots = this.pictures.map((_, i) => this.plot(i));
    const cells = this.plots.map(({ node }, i) =>
      div("cell", node, this.said[i], ...(data.formulas ? explained(data.formulas[i]) : [])),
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

  markTicks() {
    const { steps } = this.data;
    const longest = Math.max(...steps.map(({ label }) => label.length));
    const room = (this.slider.node.clientWidth || Infinity) / this.last;
    const every = Math.ceil((6 * longest + 6) / room) || 1;
    const ticks = steps.map(({ label }, i) => ({
      position: i / this.last,
      text: (this.last - i) % every ? "" : label,
      kind: "stop",
    }));
    this.slider.mark(ticks, 0, this.last);
  }

  set(settings) {
    const { setting, steps, opening } = this.data;
    const wanted = settings[setting] ?? null;
    const away = ({ value }) => Math.abs((value ?? Infinity) - wanted);
    this.show(wanted === null ? opening : cheapest(steps, away));
  }

  /** A step with no pictures is too slow to prepare. The last ones stay, greyed, until release. */
  show(wanted) {
    const at = clamp(wanted, 0, this.data.steps.length - 1);
    if (at === this.at) return;
    this.at = at;
    const { label, text, pictures, caption = "" } = this.step;
    this.slider.place(at / this.last, at, label);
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

/** Words beside the pictures. */
export class LessonStage extends SteppedStage {
  constructor(report) {
    super(report);
    this.formula = div("");
    this.node = div(
      "lesson",
      div("control", div("label", div("", this.name, this.value), this.another), this.slider.node),
      div("shown", this.gallery, this.caption),
      div("text", this.words, this.formula),
    );
  }

  load(data) {
    this.pair = 0;
    super.load(data);
    this.formula.replaceChildren(...explained([data.formula, data.symbols]));
    this.gallery.dataset.layout = data.layout;
  }
}

/** Pictures that read from left to right, each with its formula. */
export class SequenceStage extends SteppedStage {
  constructor(report) {
    super(report);
    const label = div("label", div("", this.name, this.value));
    this.node = div(
      "sequence",
      div("dial", label, div("run", this.slider.node), this.player.node, this.another),
      this.words,
      this.gallery,
      this.caption,
    );
  }
}
