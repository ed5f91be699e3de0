// The λ control with everything that follows it.

import { Cloud } from "./cloud.js";
import { dimensionAt, scorePicture, spectrumPicture, weightsPicture } from "./curves.js";
import { Dial } from "./dial.js";
import { funnelPicture, RowsPlot } from "./funnel.js";
import { Plot, thumbnail } from "./plot.js";
import { nearestPenalty } from "./scale.js";
import { button, div, element, marked, rounded, setText } from "./text.js";

const INTRODUCTION =
  "The squared distance divides each principal direction by **d + λ**, where d = (n − 1) × its " +
  "variance. Those above λ are whitened (rescaled to equal variance), and fainter ones fade.";

export class ShrinkageStage {
  constructor(report) {
    this.report = report;
    this.dial = new Dial(
      () => this.draw(),
      (penalty) => report({ penalty }),
    );
    this.slider = this.dial.slider;
    const about = () => [
      `${this.data.table}. λ = ${this.dial.field.value}, ${this.dial.remark.textContent}.`,
      this.cloud && `Picked: ${this.data.rows.names[this.picked]}.`,
      this.data.caption,
    ];
    this.large = new RowsPlot(about, (row) => this.pick(row));
    this.plots = ["score", "weights", "spectrum"].map((name) => new Plot(name, about));
    this.picker = element("select", { "aria-label": "Picked row" });
    this.picker.addEventListener("change", () => this.pick(Number(this.picker.value)));
    this.asCloud = element("input", { type: "checkbox" });
    this.asCloud.addEventListener("change", () => this.draw());
    this.tools = div(
      "tools",
      element("label", {}, "Click a row, or pick", this.picker),
      element("label", {}, this.asCloud, "Show as a cloud"),
    );
    // The two ends of λ and the suggested one stay in view, each as a button that goes there.
    this.stops = [0, 1, 2].map((i) =>
      button("", () => this.dial.settle(i === 1 ? null : this.data.stops[i].penalty)),
    );
    [this.nearest, this.caption] = [div("caption nearest"), div("caption")];
    const [stops, rows] = [div("stops", ...this.stops), div("rows", this.large.node, this.tools)];
    const pictures = div("pictures", stops, rows, ...this.plots.map(({ node }) => node));
    const introduction = div("caption introduction", ...marked(INTRODUCTION));
    this.node = div("", introduction, this.dial.node, pictures, this.nearest, this.caption);
  }

  load(data) {
    const held = this.slider.busy && this.data.rows.numbers[this.picked];
    this.data = data;
    this.dial.configure(data.dial);
    this.pictures = [scorePicture, weightsPicture, spectrumPicture].map((of) =>
      of(data, this.dial),
    );
    // A report has no cloud, and so no other row to pick: it holds only what is drawn.
    this.cloud = data.cloud && new Cloud(data.cloud, data.eigenvalues);
    const { names = [], numbers } = data.rows;
    const order = [...names.keys()].sort((a, b) => numbers[a] - numbers[b]);
    this.picker.replaceChildren(
      ...order.map((row) => element("option", { value: row }, names[row])),
    );
    this.tools.hidden = !this.cloud;
    this.centreOn(numbers?.includes(held) ? numbers.indexOf(held) : data.picked);
    setText(this.caption, data.caption);
  }

  set({ penalty = null, row = null }) {
    const place = this.data.rows.numbers?.indexOf(row) ?? -1;
    this.centreOn(place < 0 ? this.data.picked : place);
    this.dial.set(penalty);
  }

  pick(row) {
    this.centreOn(row);
    this.draw();
    this.report({ row: this.data.rows.numbers[row] });
  }

  centreOn(row) {
    this.picked = this.picker.value = row;
    const { heights } = this.data.rows;
    this.heights = heights ? (heights[row] ?? heights[0]) : this.cloud.distances(row, null);
    for (const [i, { penalty, title, score, text }] of this.data.stops.entries()) {
      const words = div("", div("name", element("b", {}, title), element("b", {}, score)), text);
      this.stops[i].replaceChildren(thumbnail(funnelPicture(this.sceneAt(penalty))), words);
    }
  }

  sceneAt(penalty) {
    const [{ rows, subject, score, drawn, k }, { picked, heights }] = [this.data, this];
    const step = nearestPenalty(score.penalties, penalty);
    const distances = this.cloud?.distances(picked, penalty) ?? drawn[step].distances;
    const others = [...distances.keys()].filter((row) => row !== picked);
    const nearest =
      drawn?.[step].nearest ?? others.sort((a, b) => distances[a] - distances[b]).slice(0, k);
    // A report draws the nearest λ that was scored, so it says which.
    const from = drawn
      ? `a typical one, at λ = ${this.dial.spell(score.penalties[step])}`
      : "the picked one";
    const title = `${subject}, by distance from ${from}`;
    return { title, rows, heights, distances, picked, nearest };
  }

  draw() {
    const [{ penalty }, { eigenvalues, stops, rows }] = [this.dial, this.data];
    const scene = this.sceneAt(penalty);
    if (this.asCloud.checked) this.large.showRows(rows, ...this.cloud.picture(penalty, scene));
    else this.large.showFunnel(scene);
    for (const [i, plot] of this.plots.entries()) plot.show(this.pictures[i](penalty));
    for (const [i, stop] of this.stops.entries())
      stop.setAttribute("aria-pressed", stops[i].penalty === penalty);
    const dimension = rounded(dimensionAt(eigenvalues, penalty));
    const rank = rounded(eigenvalues.length, 6);
    setText(this.dial.remark, `effective dimension ${dimension} of ${rank}`);
    const names = rows.names && scene.nearest.map((row) => rows.names[row]);
    setText(this.nearest, names ? `Nearest first: ${names.join(" · ")}` : "");
  }
}
