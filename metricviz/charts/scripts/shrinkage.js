// The λ control with everything that follows it.

import { Cloud } from "./cloud.js";
import { scorePicture, spectrumPicture, weightsPicture } from "./curves.js";
import { Dial } from "./dial.js";
import { nearestRows, scalesAt, unpackRows } from "./metric.js";
import { Plot } from "./plot.js";
import { button, cheapest, div, element, setText } from "./text.js";

const HINT = "Click a row to see its nearest rows, or point at the spectrum to read a weight.";

export class ShrinkageStage {
  constructor(report) {
    this.report = report;
    this.read = null; // the component whose weight is being read
    this.dial = new Dial(
      () => this.draw(),
      (penalty) => report({ penalty }),
    );
    const names = ["cloud", "weights", "score", "spectrum", "ellipse"];
    const about = () => [
      `${this.data.table}. λ = ${this.dial.spell(this.dial.penalty)}.`,
      this.data.caption,
    ];
    this.plots = Object.fromEntries(names.map((name) => [name, new Plot(name, about)]));
    this.picker = element("select", { "aria-label": "Picked row" });
    this.picker.addEventListener("change", () => this.pick(Number(this.picker.value)));
    this.list = element("ol", { "aria-label": "Nearest rows" });
    this.among = element("span", { class: "among" });
    const nearest = div("nearest", div("", "Nearest to", this.picker, this.among), this.list);
    const [cloud, ...others] = names.map((name) => this.plots[name].node);
    const pictures = div("pictures", div("rows", cloud, nearest), ...others);
    this.caption = element("p", { class: "caption" });
    this.node = div("", this.dial.node, pictures, this.caption);
    this.listenToPictures();
  }

  get busy() {
    return this.dial.busy;
  }

  load(data) {
    if (
      data.cloud.rows !== this.data?.cloud.rows ||
      String(data.cloud.names) !== String(this.data.cloud.names)
    ) {
      const { names, numbers, rows, first } = data.cloud;
      const order = names.map((_, row) => row).sort((a, b) => numbers[a] - numbers[b]);
      this.picker.replaceChildren(
        ...order.map((row) => element("option", { value: row }, names[row])),
      );
      this.rows = unpackRows(rows, data.eigenvalues.length);
      [this.picked, this.read] = [first, null];
    }
    this.data = data;
    this.dial.configure(data.dial);
    this.cloud = new Cloud(data.cloud, this.rows);
    this.pictures = {
      weights: weightsPicture(data, this.dial.axis),
      spectrum: spectrumPicture(data),
      score: scorePicture(data.score, this.dial),
    };
    this.listed = null;
    setText(this.among, data.cloud.among);
    setText(this.caption, `${HINT} ${data.caption}`);
  }

  set({ penalty = null, row = null }) {
    const { numbers } = this.data.cloud;
    if (numbers.includes(row)) this.picked = numbers.indexOf(row);
    this.dial.set(penalty);
  }

  pick(row) {
    this.picked = row;
    this.draw();
    this.report({ row: this.data.cloud.numbers[row] });
  }

  listenToPictures() {
    const { cloud, spectrum } = this.plots;
    cloud.listen("click", (offset) => {
      const [across, up] = this.cloud.stretches(scalesAt(this.data.eigenvalues, this.dial.penalty));
      const shown = [...this.cloud.members.flat(), ...this.neighbours];
      this.pick(
        shown[
          cheapest(shown, (row) =>
            Math.hypot(...offset(this.cloud.x[row] * across, this.cloud.y[row] * up)),
          )
        ],
      );
    });
    const read = (component) => {
      this.read = component;
      this.draw();
    };
    for (const type of ["pointermove", "pointerdown"]) {
      spectrum.listen(type, (offset) =>
        read(cheapest(this.data.eigenvalues, (d, i) => Math.abs(offset(i + 1, d)[0]))),
      );
    }
    spectrum.svg.addEventListener(
      "pointerleave",
      ({ pointerType }) => pointerType === "mouse" && read(null),
    );
  }

  draw() {
    const [{ penalty }, { eigenvalues, k }] = [this.dial, this.data];
    const scales = scalesAt(eigenvalues, penalty);
    this.neighbours = nearestRows(this.rows, this.picked, scales, k);
    for (const [name, picture] of Object.entries(this.pictures))
      this.plots[name].show(picture(penalty, this.read));
    this.plots.cloud.show(this.cloud.after(scales, this.picked, this.neighbours));
    this.plots.ellipse.show(this.cloud.before(scales));
    this.listNeighbours();
  }

  listNeighbours() {
    const listed = String([this.picked, ...this.neighbours]);
    if (listed === this.listed) return;
    this.listed = listed;
    this.picker.value = this.picked;
    const { names, codes, groups } = this.data.cloud;
    this.list.replaceChildren(
      ...this.neighbours.map((row) => {
        const { name, colour } = groups[codes[row]];
        const chip = button(names[row], () => this.pick(row), {
          title: [names[row], name].filter(Boolean).join(": "),
        });
        chip.style.setProperty("--group", colour);
        return element("li", {}, chip);
      }),
    );
  }
}
