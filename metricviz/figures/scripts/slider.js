// A slider for pointer and keyboard. It knows of positions from 0 to 1, and nothing of values.

import { clamp, element } from "./text.js";

const KEY_STEPS = new Map(
  Object.entries({
    ArrowRight: 1,
    ArrowUp: 1,
    ArrowLeft: -1,
    ArrowDown: -1,
    PageUp: 5,
    PageDown: -5,
    End: Infinity,
    Home: -Infinity,
  }),
);

export class Slider {
  /** `onMove(position)` and `onStep(count)` come while it is held, and `onRelease()` after. */
  constructor(name, { onMove, onStep, onRelease }) {
    this.knob = element("div", { class: "knob" });
    this.ticks = element("div", { class: "ticks", "aria-hidden": "true" });
    this.track = element("div", { class: "track" }, this.ticks, this.knob);
    const node = element(
      "div",
      { class: "slider", role: "slider", tabindex: 0, "aria-label": name },
      this.track,
    );
    this.node = node;
    this.held = false;

    const follow = ({ clientX }) => {
      const { left, width } = this.track.getBoundingClientRect();
      onMove(clamp((clientX - left) / width, 0, 1));
    };
    const release = () => {
      if (!this.held) return;
      this.held = false;
      onRelease();
    };
    node.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      this.held = true;
      node.setPointerCapture(event.pointerId);
      follow(event);
    });
    node.addEventListener(
      "pointermove",
      (event) => node.hasPointerCapture(event.pointerId) && follow(event),
    );
    node.addEventListener("keydown", (event) => {
      if (!KEY_STEPS.has(event.key) || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.held = true;
      onStep(KEY_STEPS.get(event.key));
    });
    node.addEventListener("keyup", ({ key }) => KEY_STEPS.has(key) && release());
    for (const type of ["pointerup", "pointercancel", "blur"]) node.addEventListener(type, release);
  }

  /** Each tick is {position, text, kind}. */
  mark(ticks, least, most) {
    this.node.setAttribute("aria-valuemin", least);
    this.node.setAttribute("aria-valuemax", most);
    this.ticks.replaceChildren(
      ...ticks.map(({ position, text = "", kind = "" }) => {
        const tick = element("span", { class: kind }, text);
        tick.style.left = `${100 * position}%`;
        return tick;
      }),
    );
  }

  /** With no position, the knob is put away. */
  place(position, value, text) {
    this.node.classList.toggle("unset", position === null);
    this.track.style.setProperty("--at", `${100 * clamp(position ?? 0, 0, 1)}%`);
    this.node.setAttribute("aria-valuenow", value);
    this.node.setAttribute("aria-valuetext", text);
  }
}
