// From a picture, which is plain data, to SVG shapes. `picture.py` describes the format.

import { scaleOf, ticksOf } from "./scale.js";
import { clamp } from "./text.js";

export const FONT = '"Source Sans", "Source Sans Pro", system-ui, sans-serif';
export const INK = "currentColor";
export const PAPER = "var(--paper)";
export const ACCENT = "var(--accent)";
export const BLUE = "#2E88C8";
const SIZE = 14;
const LINE = 19;

const ruler = document.createElement("canvas").getContext("2d");

let measuredFont = FONT;
const widths = new Map();
document.fonts.addEventListener("loadingdone", () => widths.clear());

function widthOf(words, size = SIZE, weight = 400) {
  const key = `${measuredFont} ${weight} ${size} ${words}`;
  if (!widths.has(key)) {
    ruler.font = `${weight} ${size}px ${measuredFont}`;
    widths.set(key, ruler.measureText(words).width);
  }
  return widths.get(key);
}

/** What `work` gives when its words are measured in another font. */
export function inFont(font, work) {
  measuredFont = font;
  const result = work();
  measuredFont = FONT;
  return result;
}

const tenth = (value) => Math.round(value * 10) / 10;
const path = (d, style) => ({ tag: "path", attributes: { d, fill: "none", ...style } });
const text = (words, x, y, style = {}) => ({
  tag: "text",
  words,
  attributes: { x: tenth(x), y: tenth(y), fill: INK, "font-size": SIZE, ...style },
});

/** Corners around a circle, with these distances from its centre in turn. */
const polygon = (count, turn, ...reaches) =>
  Array.from({ length: count }, (_, i) => {
    const [angle, reach] = [(2 * Math.PI * (i + turn)) / count, reaches[i % reaches.length]];
    return [reach * Math.sin(angle), -reach * Math.cos(angle)];
  });
const CORNERS = {
  x: polygon(8, 1, 1.35, 0.5),
  cross: polygon(8, 0, 1.35, 0.5),
  star: polygon(10, 0, 1.35, 0.6),
  pentagon: polygon(5, 0, 1.15),
  square: polygon(4, 0.5, 1.27),
  diamond: polygon(4, 0, 1.3),
  hourglass: polygon(6, 1.5, 0.2, 1.3, 1.3),
  "triangle-up": polygon(3, 0, 1.35),
  "triangle-down": polygon(3, 0.5, 1.35),
};

/** A symbol's outline, relative to its centre. */
function outline(symbol, size) {
  const [r, corners] = [size / 2, CORNERS[symbol]];
  if (!corners) return `m${-r} 0a${r} ${r} 0 1 0 ${size} 0a${r} ${r} 0 1 0 ${-size} 0z`;
  const steps = corners.map(([x, y], i) => {
    const [fromX, fromY] = i ? corners[i - 1] : [0, 0];
    return `${tenth(r * (x - fromX))} ${tenth(r * (y - fromY))}`;
  });
  return `m${steps.join(" ")}z`;
}

const stroked = ({ colour = INK, width = 2, dash, opacity = 1 }) => ({
  stroke: colour,
  "stroke-width": width,
  "stroke-opacity": opacity,
  "stroke-linejoin": "round",
  "stroke-dasharray": dash ? `${2.5 * width + 1} ${1.5 * width + 1}` : "none",
});
const filled = (mark) =>
  mark.hollow ? stroked(mark) : { fill: mark.colour ?? INK, "fill-opacity": mark.opacity ?? 1 };

const DRAW = {
  line(mark, toX, toY) {
    const move = (i) => (i && mark.x[i - 1] !== null ? "L" : "M");
    const d = mark.x.map((x, i) => (x === null ? "" : `${move(i)}${toX(x)} ${toY(mark.y[i])}`));
    const inside = mark.fill ? { fill: mark.colour, "fill-opacity": mark.fill } : {};
    return [path(d.join(""), { ...stroked(mark), ...inside })];
  },
  dots(mark, toX, toY) {
    // A disc is a stub with round ends, which is much quicker to draw than two arcs.
    const [size, isDisc] = [mark.size ?? 7, !mark.hollow && !CORNERS[mark.symbol]];
    const symbol = isDisc ? "h.01" : outline(mark.symbol, size);
    const d = mark.x.map((x, i) => (x === null ? "" : `M${toX(x)} ${toY(mark.y[i])}${symbol}`));
    const disc = { ...stroked({ ...mark, width: size }), "stroke-linecap": "round" };
    return [path(d.join(""), isDisc ? disc : filled(mark))];
  },
  boxes(mark, toX, toY) {
    const box = (x, i) =>
      `M${toX(x)} ${toY(mark.y[i])}H${toX(mark.x2[i])}V${toY(mark.y2[i])}H${toX(x)}z`;
    const edge = { stroke: PAPER, "stroke-width": mark.x.length > 50 ? 0 : 1 };
    return [path(mark.x.map(box).join(""), { ...filled(mark), ...edge })];
  },
  labels(mark, toX, toY) {
    const style = {
      fill: mark.colour ?? INK,
      "font-size": mark.size ?? SIZE,
      "font-weight": mark.bold ? 600 : 400,
      "text-anchor": mark.anchor ?? "middle",
      ...(mark.halo && { stroke: PAPER, "stroke-width": 6, "paint-order": "stroke" }),
    };
    const [dx, dy] = [mark.dx ?? 0, (mark.dy ?? 0) + 0.33 * style["font-size"]];
    return mark.texts.map((words, i) =>
      text(words, toX(mark.x[i]) + dx, toY(mark.y[i]) + dy, style),
    );
  },
};

function wrapped(sentence, size, width, weight = 600) {
  const [first, ...words] = sentence.split(" ");
  const lines = [first];
  for (const word of words) {
    if (widthOf(`${lines.at(-1)} ${word}`, size, weight) > width) lines.push(word);
    else lines.push(`${lines.pop()} ${word}`);
  }
  return lines;
}

function cutTo(words, width) {
  const letters = Math.floor((words.length * width) / widthOf(words));
  return letters < words.length ? `${words.slice(0, letters - 2)}…` : words;
}

/** Small print from the height `top` down, and where it ends. */
export function footnote(words, top, width) {
  const style = { "font-size": 11, "fill-opacity": 0.78 };
  const lines = wrapped(words, 11, width, 400);
  const shapes = lines.map((line, i) => text(line, 0, top + 18 + 14 * i, style));
  return { shapes, bottom: top + 8 + 14 * lines.length };
}

/** The title, the note and the legend, and how much height they take. */
function heading({ title, note, marks }, width) {
  const titleStyle = { "font-size": 16, "font-weight": 600 };
  const noteStyle = { "font-size": 15, "font-weight": 600, fill: ACCENT };
  const lines = [
    ...wrapped(title, 16, width).map((words) => [words, titleStyle]),
    ...(note ? wrapped(note, 15, width) : []).map((words) => [words, noteStyle]),
  ];
  const shapes = lines.map(([words, style], i) => text(words, 0, 15 + i * LINE, style));
  const named = marks.filter(({ name }) => name);
  const keyOf = (mark) => (mark.kind === "line" ? 22 : 11);
  const legend = named.reduce((sum, mark) => sum + keyOf(mark) + widthOf(mark.name) + 18, 0);
  // The legend ends the last line if there is room, and else starts a line of its own.
  const isBeside = widthOf(lines.at(-1)[0], 16, 600) + legend + 24 < width;
  let [x, y] = [isBeside ? width - legend : width, 15 + (lines.length - 1) * LINE];
  for (const mark of named) {
    const [key, room] = [keyOf(mark), widthOf(mark.name) + 18];
    if (x + key + room - 12 > width) [x, y] = [0, y + LINE];
    const symbol = outline(mark.kind === "boxes" ? "square" : mark.symbol, 9);
    shapes.push(
      mark.kind === "line"
        ? path(`M${x} ${y - 5}h${key}`, stroked({ ...mark, width: Math.min(mark.width ?? 2, 3) }))
        : path(`M${x + 6} ${y - 5}${symbol}`, filled(mark)),
      text(mark.name, x + key + 5, y),
    );
    x += key + room;
  }
  return { shapes, height: y + 9 };
}

/** Widen one of two ranges, so that a unit is as long across as it is up. */
function evened(x, y, across, up) {
  const unit = Math.max((x.range[1] - x.range[0]) / across, (y.range[1] - y.range[0]) / up);
  const widened = (axis, pixels) => {
    const middle = (axis.range[0] + axis.range[1]) / 2;
    return { ...axis, range: [middle - (unit * pixels) / 2, middle + (unit * pixels) / 2] };
  };
  return [widened(x, across), widened(y, up)];
}

// A mark that λ leaves alone is the same object in every frame, and is worked out once.
const drawnMarks = new WeakMap();

/** `around` is everything outside the frame, and `inside` is cut off at the frame's edge. */
export function layOut(picture, width, height) {
  const head = heading(picture, width);
  const [top, bottom] = [head.height, height - (picture.x.bare ? 24 : 41)];
  const rows = Math.max((bottom - top) / 34, 4);
  const widest = Math.max(0, ...ticksOf(picture.y, rows).map(([, words]) => widthOf(words, 13)));
  const left = (picture.y.label ? 22 : 1) + (widest && widest + 8);
  const right = width - 6;
  const pad = picture.x.zero ? 8 : 0;
  const start = left + pad;
  const [across, up] = [right - pad - start, bottom - top];
  const [x, y] = picture.equal ? evened(picture.x, picture.y, across, up) : [picture.x, picture.y];
  const [scaleX, scaleY] = [scaleOf(x), scaleOf(y)];
  const toX = (value) => tenth(start + scaleX(value) * across);
  const toY = (value) => tenth(bottom - scaleY(value) * up);

  const xTicks = ticksOf(x, Math.max(across / (x.whole ? 42 : 62), 2));
  const yTicks = ticksOf(y, rows);
  const quiet = { "text-anchor": "middle", "fill-opacity": 0.78 };
  const small = { ...quiet, "font-size": 13 };
  const grid = [
    ...xTicks.map(([value]) => `M${toX(value)} ${bottom}v4`),
    ...(y.ticks ? [] : yTicks).map(([value]) => `M${left} ${toY(value)}H${right}`),
    x.bare ? `M${left} ${top}H${right}V${bottom}H${left}z` : `M${left} ${bottom}H${right}`,
  ];
  const inPage = (at, words) => clamp(at, widthOf(words, 13) / 2, width - widthOf(words, 13) / 2);
  const [xLabel, yLabel] = [x.label ?? "", cutTo(y.label ?? "", up + 10)];
  const around = [
    ...head.shapes,
    path(grid.join(""), stroked({ width: 1, opacity: 0.16 })),
    ...xTicks.map(([at, words]) => text(words, inPage(toX(at), words), bottom + 17, small)),
    ...yTicks.map(([at, words]) =>
      text(words, left - 6, toY(at) + 4, { ...small, "text-anchor": "end" }),
    ),
    // The corner at the bottom right is kept for the buttons that save the picture.
    text(xLabel, Math.min((left + right) / 2, width - 76 - widthOf(xLabel) / 2), height - 6, quiet),
    text(yLabel, -(top + bottom) / 2, 13, { ...quiet, transform: "rotate(-90)" }),
  ];
  const placing = String([start, across, bottom, up, x.range, y.range]);
  const inside = picture.marks.flatMap((mark) => {
    if (drawnMarks.get(mark)?.placing !== placing) {
      drawnMarks.set(mark, { placing, shapes: DRAW[mark.kind](mark, toX, toY) });
    }
    return drawnMarks.get(mark).shapes;
  });
  return { around, inside, frame: [left, top, right - left, up], toX, toY };
}

/** The marks alone and smaller, in a frame of this size. */
export function layOutSmall({ x, y, marks }, width, height) {
  const toX = (value) => tenth(scaleOf(x)(value) * width);
  const toY = (value) => tenth((1 - scaleOf(y)(value)) * height);
  const small = marks.map((mark) => ({ ...mark, size: mark.size / 2, width: 0.8 }));
  const inside = small.flatMap((mark) => DRAW[mark.kind](mark, toX, toY));
  return { around: [], inside, frame: [0, 0, width, height] };
}
