// A slider and its Play button. They know of positions from 0 to 1, and nothing of values.

import { button, clamp, div, element, setText } from "./text.js";

const PLAY_MILLISECONDS = 7000;
const KEY_STEPS = {
  ArrowRight: 1,
  ArrowUp: 1,
  ArrowLeft: -1,
  ArrowDown: -1,
  PageUp: 5,
  PageDown: -5,
  End: Infinity,
  Home: -Infinity,
};

export class Slider {
  /** `onMove(position)` and `onStep(count)` come while it is held, and `onRelease()` after. */
  constructor(name, player, { onMove, onStep, onRelease }) {
    this.knob = div("knob");
    this.ticks = element("div", { class: "ticks", "aria-hidden": "true" });
    this.track = div("track", this.ticks, this.knob);
    const node = element(
      "div",
      { class: "slider", role: "slider", tabindex: 0, "aria-label": name },
      this.track,
    );
    Object.assign(this, { node, player, held: false });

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
      this.hold();
      node.setPointerCapture(event.pointerId);
      follow(event);
    });
    node.addEventListener(
      "pointermove",
      (event) => node.hasPointerCapture(event.pointerId) && follow(event),
    );
    node.addEventListener("keydown", (event) => {
      if (!KEY_STEPS[event.key] || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.hold();
      onStep(KEY_STEPS[event.key]);
    });
    node.addEventListener("keyup", ({ key }) => KEY_STEPS[key] && release());
    for (const type of ["pointerup", "pointercancel", "blur"]) node.addEventListener(type, release);
  }

  get busy() {
    return this.held || this.player.playing !== null;
  }

  hold() {
    this.player.halt();
    this.held = true;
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

  place(position, value, text) {
    this.track.style.setProperty("--at", `${100 * clamp(position, 0, 1)}%`);
    this.node.setAttribute("aria-valuenow", value);
    this.node.setAttribute("aria-valuetext", text);
  }
}

export class Player {
  /** It runs from `positionNow()` to the end, or from the start if it is at the end already. */
  constructor(positionNow, onMove, onRelease) {
    Object.assign(this, { positionNow, onMove, onRelease, playing: null });
    this.node = button("Play", () => (this.playing ? this.pause() : this.start()), {
      class: "play",
    });
  }

  start() {
    const here = this.positionNow();
    const [from, begun] = [here > 0.97 ? 0 : here, performance.now()];
    const step = () => {
      if (!this.node.isConnected) return this.halt();
      const position = Math.min(from + (performance.now() - begun) / PLAY_MILLISECONDS, 1);
      this.playing = requestAnimationFrame(step);
      this.onMove(position);
      return position === 1 && this.pause();
    };
    setText(this.node, "Pause");
    this.node.classList.add("playing");
    step();
  }

  halt() {
    cancelAnimationFrame(this.playing);
    this.playing = null;
    setText(this.node, "Play");
    this.node.classList.remove("playing");
  }

  pause() {
    if (!this.playing) return;
    this.halt();
    this.onRelease();
  }
}
