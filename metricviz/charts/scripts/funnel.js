// Every row at its distance from the picked one, against its target. `funnel.py` gives the rows.

import { Plot, POINTING_PIXELS } from "./plot.js";
import { spelledOn } from "./scale.js";
import { ACCENT, INK } from "./shapes.js";
import { cheapest, clamp, div, element, rounded, setText } from "./text.js";

const REACH = 2.5; // in median distances: fixed, so that the rows are seen to move and not the axis
const ROWS = "#6B93B8";
const FAINT_RING = { hollow: true, width: 1, opacity: 0.25 };
const TICKS = ["0", "0.5", "1", "1.5", "2", "2.5+"].map((words, i) => [i / 2, words]);

/** Where rows are drawn. One that is off the picture stays at its edge. */
function rowPlaces({ rows, heights, distances }, chosen) {
  const [low, high] = rows.axis.range.toSorted((a, b) => a - b);
  return {
    x: chosen.map((row) => Math.min(distances[row], REACH)),
    y: chosen.map((row) => clamp(heights[row], low, high)),
  };
}

/** What the nearest rows say of the picked one. Rows with no names keep their targets, too. */
function noteOf({ rows: { kind, labels, names, axis }, heights, distances, picked, nearest }) {
  if (!nearest.length) return "No row may be its neighbour";
  const subject = nearest.length > 1 ? `Its ${nearest.length} nearest` : "Its nearest";
  const span = (values, spell) => {
    const own = nearest.map((row) => values[row]);
    return [...new Set([Math.min(...own), Math.max(...own)].map(spell))].join(" to ");
  };
  if (kind === "numbers" && names) {
    const spell = (value) => spelledOn(axis, value);
    const own = picked === null ? "" : `; its own is ${spell(heights[picked])}`;
    return `${subject}: ${axis.label} ${span(heights, spell)}${own}`;
  }
  if (labels && picked !== null) {
    return `${subject}: ${nearest.filter((row) => labels[row] === labels[picked]).length} of its class`;
  }
  return `${subject}: ${span(distances, (value) => rounded(value, 2))} of the median distance`;
}

/** `scene` has `rows`, each one's `heights` and `distances`, and the `picked` and `nearest`. */
export function funnelPicture(scene) {
  const { rows, title, distances, picked, nearest, barred = [] } = scene;
  const [bottom, top] = rows.axis.range;
  const apart = new Set([picked, ...nearest, ...barred]);
  const others = [...distances.keys()].filter((row) => !apart.has(row));
  const reach = Math.min(Math.max(0, ...nearest.map((row) => distances[row])), REACH);
  const hasOwn = picked !== null && ["numbers", "classes"].includes(rows.kind);
  const own = hasOwn ? [picked] : [];
  const level = rowPlaces(scene, own).y.map(rows.kind === "classes" ? Math.round : Number);
  const across = { x: hasOwn ? [0, REACH] : [], y: [...level, ...level] };
  const dots = (chosen, style) => ({ kind: "dots", ...rowPlaces(scene, chosen), ...style });
  const size = distances.length > 400 ? 4.5 : 6.5;
  return {
    title,
    note: noteOf(scene),
    x: { label: "distance ÷ median distance", range: [-0.06, REACH + 0.06], ticks: TICKS },
    y: rows.axis,
    marks: [
      { kind: "boxes", x: [0], x2: [reach], y: [bottom], y2: [top], colour: ACCENT, opacity: 0.1 },
      dots(barred, { size, ...FAINT_RING, name: barred.length && "barred" }),
      dots(others, { colour: ROWS, size, opacity: 0.7 }),
      { kind: "line", ...across, width: 1.2, dash: true, opacity: 0.7 },
      dots(nearest, { colour: ACCENT, size: 10, name: "nearest" }),
      dots(own, { y: level, symbol: "diamond", size: 11, name: hasOwn && "picked row" }),
    ],
  };
}

/** A plot of rows, in which a row can be pointed at, to read its name, and picked. */
export class RowsPlot extends Plot {
  constructor(about, onPick) {
    super("funnel", about);
    const under = (offset, reach) => {
      const away = (x, row) => Math.hypot(...offset(x, this.places.y[row]));
      const row = cheapest(this.places.x, away);
      return away(this.places.x[row], row) < reach ? row : null;
    };
    this.listen("click", (offset) => this.rows.numbers && onPick(under(offset, Infinity)));
    this.listen("pointermove", (offset) => this.point(under(offset, POINTING_PIXELS)));
    this.svg.addEventListener("pointerleave", () => this.point(null));
  }

  showRows(rows, picture, places) {
    Object.assign(this, { plain: picture, rows, places });
    this.point(null);
  }

  showFunnel(scene) {
    this.showRows(scene.rows, funnelPicture(scene), rowPlaces(scene, [...scene.distances.keys()]));
  }

  point(row) {
    if (row === null || !this.rows.names) return this.show(this.plain);
    const at = { x: [this.places.x[row]], y: [this.places.y[row]] };
    const [across, up] = [this.layout.toX(at.x[0]), this.layout.toY(at.y[0])];
    const side = across > this.size[0] / 2 ? { anchor: "end", dx: -6 } : { anchor: "start", dx: 6 };
    const dy = up > this.size[1] / 2 ? -16 : 16;
    const marks = [
      { kind: "dots", ...at, size: 14, hollow: true, colour: INK },
      { kind: "labels", ...at, ...side, dy, texts: [this.rows.names[row]], bold: true, halo: true },
    ];
    return this.show({ ...this.plain, marks: [...this.plain.marks, ...marks] });
  }
}

/** One plot of rows: a ready `picture` with their `places`, or else the funnel of one distance. */
export class RowsStage {
  constructor(report) {
    this.plot = new RowsPlot(
      () => [`${this.data.table}.`, this.data.caption],
      (row) => report({ row: this.data.rows.numbers[row] }),
    );
    this.caption = element("p", { class: "caption" });
    this.node = div("alone", this.plot.node, this.caption);
  }

  load(data) {
    this.data = data;
    this.node.style.setProperty("--height", `${data.height ?? 320}px`);
    if (data.picture) this.plot.showRows(data.rows, data.picture, data.places);
    else this.plot.showFunnel({ ...data, heights: data.rows.heights[0] });
    setText(this.caption, `Click a row to pick it. ${data.caption}`);
  }

  set() {}
}
