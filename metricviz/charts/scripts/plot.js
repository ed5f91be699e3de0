// One picture on the page: drawn in place, eased from the last one on request, and saved.

import { ACCENT, FONT, footnote, INK, inFont, layOut, layOutSmall, PAPER } from "./shapes.js";
import { button, div, element, setText } from "./text.js";

const GLIDE_MILLISECONDS = 180;
// The page's own font is not embedded in a saved picture, so it names one that everyone has.
const SAVED = { font: "Arial, Helvetica, sans-serif", size: [616, 380], margin: 12, zoom: 1.5 };
const PNG_SCALE = 2;
const THUMBNAIL = [112, 70];
export const POINTING_PIXELS = 12;

const svgNode = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);

/** An empty picture, with a part for what lies around the frame and one that the frame cuts off. */
function sheet(font) {
  const svg = svgNode("svg");
  svg.setAttribute("role", "img");
  svg.setAttribute("font-family", font);
  svg.append(svgNode("g"), svgNode("svg"));
  return svg;
}

function paint(svg, layout) {
  const [[around, inside], [x, y, width, height]] = [svg.children, layout.frame];
  setAttributes(inside, { x, y, width, height, viewBox: layout.frame.join(" ") });
  reconcile(around, layout.around);
  reconcile(inside, layout.inside);
}

export function thumbnail(picture) {
  const svg = sheet(FONT);
  setAttributes(svg, { width: THUMBNAIL[0], height: THUMBNAIL[1], "aria-hidden": true });
  paint(svg, layOutSmall(picture, ...THUMBNAIL));
  return svg;
}

export class Plot {
  /** `about()` gives the sentences that a saved picture needs, to be read away from the page. */
  constructor(name, about) {
    Object.assign(this, { about, svg: sheet(FONT) });
    this.savers = ["SVG", "PNG"].map((format) => button(format, () => this.save(format)));
    this.node = div(`plot ${name}`, this.svg, div("save", ...this.savers));
    new ResizeObserver(([{ contentRect }]) => {
      this.size = [Math.floor(contentRect.width), Math.floor(contentRect.height)];
      if (this.picture) this.draw(this.picture);
    }).observe(this.node);
  }

  show(picture) {
    cancelAnimationFrame(this.gliding);
    this.draw(picture);
  }

  glideTo(picture) {
    const [from, start] = [this.picture, performance.now()];
    if (!from || matchMedia("(prefers-reduced-motion: reduce)").matches) return this.show(picture);
    cancelAnimationFrame(this.gliding);
    const step = () => {
      const time = Math.min((performance.now() - start) / GLIDE_MILLISECONDS, 1);
      this.draw(time < 1 ? between(from, picture, 1 - (1 - time) ** 3) : picture);
      if (time < 1) this.gliding = requestAnimationFrame(step);
    };
    return step();
  }

  draw(picture) {
    for (const saver of this.savers)
      saver.title = `Save “${picture.title}” as ${saver.textContent}`;
    this.picture = picture;
    if (!this.size?.[0]) return;
    this.layout = layOut(picture, ...this.size);
    setAttributes(this.svg, {
      "aria-label": [picture.title, picture.note].filter(Boolean).join(": "),
    });
    paint(this.svg, this.layout);
  }

  /** Tell `listener` of these pointer events, with a function for a point's distance in pixels. */
  listen(type, listener) {
    this.svg.addEventListener(type, (event) => {
      const { left, top } = this.svg.getBoundingClientRect();
      const { toX, toY } = this.layout;
      listener((x, y) => [toX(x) + left - event.clientX, toY(y) + top - event.clientY]);
    });
  }

  /** The picture as a file of its own, in the colours of the theme on show. */
  asSvg() {
    const [copy, style] = [sheet(SAVED.font), getComputedStyle(this.node)];
    const { size, margin, zoom } = SAVED;
    const [layout, foot] = inFont(SAVED.font, () => [
      layOut(this.picture, ...size),
      footnote(this.about().filter(Boolean).join(" "), size[1], size[0]),
    ]);
    paint(copy, { ...layout, around: [...layout.around, ...foot.shapes] });
    const [width, height] = [size[0], foot.bottom].map((pixels) => pixels + 2 * margin);
    const colours = new Map([
      [INK, style.color],
      [PAPER, style.getPropertyValue("--paper")],
      [ACCENT, style.getPropertyValue("--accent")],
    ]);
    const paper = svgNode("rect");
    setAttributes(paper, { x: -margin, y: -margin, width, height, fill: PAPER });
    setAttributes(copy, {
      width: zoom * width,
      height: zoom * height,
      viewBox: [-margin, -margin, width, height].join(" "),
    });
    copy.prepend(paper);
    for (const shape of copy.querySelectorAll("*")) {
      for (const name of ["fill", "stroke"]) {
        const colour = colours.get(shape.getAttribute(name));
        if (colour) shape.setAttribute(name, colour);
      }
    }
    return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  }

  async save(format) {
    const file = format === "PNG" ? await asPng(this.asSvg()) : this.asSvg();
    const words = this.picture.title.toLowerCase().match(/[\p{L}\p{N}]+/gu);
    const link = element("a", {
      href: URL.createObjectURL(file),
      download: `${words.join("-")}.${format.toLowerCase()}`,
    });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}

async function asPng(svg) {
  const image = element("img", { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = element("canvas", {
    width: PNG_SCALE * image.width,
    height: PNG_SCALE * image.height,
  });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** Only what has changed is touched, so that the browser paints as little as it can. */
function setAttributes(node, attributes) {
  const before = node.drawnWith ?? {};
  for (const name in before) if (!(name in attributes)) node.removeAttribute(name);
  for (const name in attributes) {
    if (before[name] !== attributes[name]) node.setAttribute(name, attributes[name]);
  }
  node.drawnWith = attributes;
}

function reconcile(parent, shapes) {
  const nodes = [...parent.children];
  for (const [i, { tag, attributes, words }] of shapes.entries()) {
    const node = nodes[i]?.tagName === tag ? nodes[i] : svgNode(tag);
    if (!nodes[i]) parent.append(node);
    else if (node !== nodes[i]) nodes[i].replaceWith(node);
    setAttributes(node, attributes);
    if (words !== undefined) setText(node, words);
  }
  for (const node of nodes.slice(shapes.length)) node.remove();
}

/** The axes, and the marks that ask for it, move part of the way from their old places. */
function between(from, to, share) {
  const mixed = (old, values) =>
    values.map((v, i) => (v === null || old[i] === null ? v : old[i] + share * (v - old[i])));
  const [x, y] = ["x", "y"].map((key) => ({
    ...to[key],
    range: mixed(from[key].range, to[key].range),
  }));
  const marks = to.marks.map((mark, i) => {
    const old = from.marks[i];
    if (!mark.glides || old?.kind !== mark.kind || old.x.length !== mark.x.length) return mark;
    const moved = ["x", "y", "x2", "y2"]
      .filter((key) => key in mark)
      .map((key) => [key, mixed(old[key], mark[key])]);
    return { ...mark, ...Object.fromEntries(moved) };
  });
  return { ...to, x, y, marks };
}
