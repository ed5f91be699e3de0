// The rows in two of the spectrum's directions, before and after the metric.

import { ACCENT, ellipseOf, INK } from "./shapes.js";

const MARGIN = 0.25; // in standard deviations
const UNFRAMED_SHARE = 0.008; // of the rows, on each side: a few outliers must not shrink the cloud to a speck
const FAINT_ROWS = 250;

function spreadOf(values) {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  return Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length);
}

function extentOf(values) {
  const [sorted, cut] = [
    values.toSorted((a, b) => a - b),
    Math.floor(UNFRAMED_SHARE * values.length),
  ];
  return [sorted[cut], sorted.at(-1 - cut)];
}

export class Cloud {
  constructor(data, rows) {
    this.data = data;
    const [first, second] = data.directions;
    this.flat = first === second;
    const unit = spreadOf(rows.map((row) => row[first])) || 1;
    this.x = rows.map((row) => row[first] / unit);
    this.y = rows.map((row) => (this.flat ? 0 : row[second] / unit));
    this.spreads = [1, spreadOf(this.y)];
    this.extents = [extentOf(this.x), extentOf(this.y)];
    const drawn = Array.from({ length: data.drawn }, (_, row) => row);
    this.members = data.groups.map((_, code) => drawn.filter((row) => data.codes[row] === code));
    this.labels = [`component ${first + 1}`, this.flat ? "" : `component ${second + 1}`];
  }

  /** What each direction is multiplied by, such that the wider spread stays 1. */
  stretches(scales) {
    const pair = this.data.directions.map((j) => scales[j]);
    const widest = Math.max(...pair.map((scale, i) => scale * this.spreads[i]));
    return pair.map((scale) => scale / widest);
  }

  after(scales, picked, neighbours) {
    const [across, up] = this.stretches(scales);
    const at = (rows) => ({
      x: rows.map((row) => this.x[row] * across),
      y: rows.map((row) => this.y[row] * up),
    });
    const [rangeX, rangeY] = [across, up].map((stretch, i) => {
      const own = [this.x, this.y][i][picked];
      const [low, high] = [Math.min(this.extents[i][0], own), Math.max(this.extents[i][1], own)];
      return [low * stretch - MARGIN, high * stretch + MARGIN];
    });
    const { groups, codes, drawn } = this.data;
    const spokes = at(neighbours.flatMap((row) => [picked, row, picked]));
    const size = drawn > 200 ? 6 : 8;
    return {
      title: "The rows, as this distance sees them",
      equal: true,
      x: { label: this.labels[0], range: rangeX, bare: true },
      y: { label: this.labels[1], range: rangeY, bare: true },
      marks: [
        ...groups.map((group, code) => ({
          kind: "dots",
          ...at(this.members[code]),
          ...group,
          size,
          opacity: drawn > 200 ? 0.6 : 0.8,
        })),
        { kind: "line", ...spokes, colour: INK, width: 1.3, opacity: 0.8 },
        ...groups.map(({ colour, symbol }, code) => ({
          kind: "dots",
          ...at([picked, ...neighbours].filter((row) => codes[row] === code)),
          colour,
          symbol,
          size: 10,
        })),
        { kind: "dots", ...at(neighbours), size: 15, hollow: true, width: 1.3 },
        { kind: "dots", ...at([picked]), size: 19, hollow: true, width: 3.5, colour: ACCENT },
      ],
    };
  }

  before(scales) {
    const [across, up] = this.data.directions.map((j) => 1 / scales[j]);
    const longer = Math.max(across, up) / 2;
    const semi = [across / longer, this.flat ? 0 : up / longer];
    const ratio = Math.max(across, up) / Math.min(across, up);
    const reach = Math.max(...this.extents[0].map(Math.abs), 2.15);
    return {
      title: "Equally far from the centre",
      note: this.flat
        ? "one direction: λ only rescales it"
        : ratio < 1.05
          ? "a circle, as for Euclid"
          : `an ellipse, ${ratio < 100 ? ratio.toFixed(1) : "over 100"} to 1`,
      equal: true,
      x: { label: "the rows as given", range: [-reach, reach], bare: true },
      y: { range: [-2.15, 2.15], bare: true },
      marks: [
        { kind: "dots", x: this.x.slice(0, FAINT_ROWS), y: this.y, size: 3, opacity: 0.35 },
        { kind: "line", ...ellipseOf(...semi), colour: ACCENT, width: 2.5, fill: 0.12 },
      ],
    };
  }
}
