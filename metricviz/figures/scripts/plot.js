// One picture on the page: drawn in place, eased from the last one on request, and saved.

import { ACCENT, FONT, INK, layOut, PAPER } from "./shapes.js";
import { button, element, setText } from "./text.js";

const SVG = "http://www.w3.org/2000/svg";
const GLIDE_MILLISECONDS = 180;
const PNG_SCALE = 3;

export class Plot {
  constructor(name = "") {
    [this.svg, this.around, this.inside] = ["svg", "g", "svg"].map((tag) =>
      document.createElementNS(SVG, tag),
    );
    this.svg.setAttribute("role", "img");
    this.svg.setAttribute("font-family", FONT);
    this.svg.append(this.around, this.inside);
    this.savers = ["SVG", "PNG"].map((format) => button(format, () => this.save(format)));
    this.node = element(
      "div",
      { class: `plot ${name}` },
      this.svg,
      element("span", { class: "save" }, ...this.savers),
    );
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
    if (picture.title !== this.picture?.title) {
      for (const saver of this.savers)
        saver.title = `Save “${picture.title}” as ${saver.textContent}`;
    }
    this.picture = picture;
    if (!this.size?.[0]) return;
    this.layout = layOut(picture, ...this.size);
    const [x, y, width, height] = this.layout.frame;
    setAttributes(this.svg, {
      "aria-label": [picture.title, picture.note].filter(Boolean).join(": "),
    });
    setAttributes(this.inside, { x, y, width, height, viewBox: this.layout.frame.join(" ") });
    reconcile(this.around, this.layout.around);
    reconcile(this.inside, this.layout.inside);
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
    const [copy, style] = [this.svg.cloneNode(true), getComputedStyle(this.node)];
    const [width, height] = this.size.map((pixels) => pixels + 24);
    const colours = new Map([
      [INK, style.color],
      [PAPER, style.getPropertyValue("--paper")],
      [ACCENT, style.getPropertyValue("--accent")],
    ]);
    const paper = document.createElementNS(SVG, "rect");
    setAttributes(paper, { x: -12, y: -12, width, height, fill: PAPER });
    setAttributes(copy, { width, height, viewBox: `-12 -12 ${width} ${height}` });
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
    const name = this.picture.title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
    const link = element("a", {
      href: URL.createObjectURL(file),
      download: `${name}.${format.toLowerCase()}`,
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

const attributesOf = new WeakMap();

/** Only what has changed is touched, so that the browser paints as little as it can. */
function setAttributes(node, attributes) {
  const before = attributesOf.get(node) ?? {};
  for (const name in before) if (!(name in attributes)) node.removeAttribute(name);
  for (const name in attributes) {
    if (before[name] !== attributes[name]) node.setAttribute(name, attributes[name]);
  }
  attributesOf.set(node, attributes);
}

function reconcile(parent, shapes) {
  const nodes = [...parent.children];
  for (const [i, { tag, attributes, words }] of shapes.entries()) {
    const node = nodes[i]?.tagName === tag ? nodes[i] : document.createElementNS(SVG, tag);
    if (!nodes[i]) parent.append(node);
    else if (node !== nodes[i]) nodes[i].replaceWith(node);
    setAttributes(node, attributes);
    if (words !== undefined) setText(node, words);
  }
  for (const node of nodes.slice(shapes.length)) node.remove();
}

/** Marks that ask for it move part of the way from their old places. */
function between(from, to, share) {
  const marks = to.marks.map((mark, i) => {
    const old = from.marks[i];
    if (!mark.glides || old?.kind !== mark.kind || old.x.length !== mark.x.length) return mark;
    const moved = ["x", "y", "x2", "y2"]
      .filter((key) => key in mark)
      .map((key) => [
        key,
        mark[key].map((v, j) => (v === null ? v : old[key][j] + share * (v - old[key][j]))),
      ]);
    return { ...mark, ...Object.fromEntries(moved) };
  });
  return { ...to, marks };
}
