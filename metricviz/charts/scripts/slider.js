// The browser's own slider, over the positions 0, 1, 2 and so on, with ticks and a Play button.

import { button, div, element, setText } from "./text.js";

const PLAY_MILLISECONDS = 7000;

export class Slider {
  /** `onMove(position)` comes while it is held or plays, and `onRelease()` after. */
  constructor(onMove, onRelease) {
    Object.assign(this, { onMove, onRelease, busy: false, playing: null });
    this.input = element("input", { type: "range" });
    this.ticks = element("div", { class: "ticks", "aria-hidden": "true" });
    this.node = div("slider", this.input, this.ticks);
    this.player = button("Play", () => (this.playing ? this.release() : this.play()), {
      class: "play",
    });
    this.input.addEventListener("input", () => {
      this.halt();
      this.busy = true;
      onMove(this.input.valueAsNumber);
    });
    // A key that is held down is one move, although the browser reports a change at each repeat.
    this.input.addEventListener("keydown", ({ repeat }) => Object.assign(this, { repeat }));
    this.input.addEventListener("change", () => this.repeat || this.release());
    for (const type of ["pointerup", "pointercancel", "keyup", "blur"])
      this.input.addEventListener(type, () => this.playing || this.release());
    new ResizeObserver(() => this.markTicks()).observe(this.node);
  }

  /** `ticksFor(pixels)` gives as many as fit, each as {position, text, kind}. */
  configure(name, last, ticksFor) {
    Object.assign(this, { last, ticksFor });
    this.input.max = last;
    this.input.ariaLabel = name;
    this.markTicks();
  }

  markTicks() {
    const ticks = this.ticksFor(this.node.clientWidth || 600).map(
      ({ position, text = "", kind = "" }) => {
        const tick = element("span", { class: kind }, text);
        tick.style.left = `${(100 * position) / this.last}%`;
        return tick;
      },
    );
    this.ticks.replaceChildren(...ticks);
  }

  place(position, text) {
    this.input.value = position;
    this.input.setAttribute("aria-valuetext", text);
    this.node.style.setProperty("--at", `${(100 * position) / this.last}%`);
  }

  /** It runs to the end, from the start if it is at the end already. */
  play() {
    const [from, begun] = [this.input.valueAsNumber % this.last, performance.now()];
    const step = () => {
      if (!this.node.isConnected) return;
      const moved = (this.last * (performance.now() - begun)) / PLAY_MILLISECONDS;
      const position = Math.min(Math.round(from + moved), this.last);
      this.playing = requestAnimationFrame(step);
      this.onMove(position);
      if (position === this.last) this.release();
    };
    this.busy = true;
    setText(this.player, "Pause");
    this.player.classList.add("playing");
    step();
  }

  halt() {
    cancelAnimationFrame(this.playing);
    [this.playing, this.busy] = [null, false];
    setText(this.player, "Play");
    this.player.classList.remove("playing");
  }

  release() {
    if (!this.busy) return;
    this.halt();
    this.onRelease();
  }
}
