// The oddest rows, in an order that follows λ.

import { Dial } from "./dial.js";
import { Plot } from "./plot.js";
import { nearestPenalty } from "./scale.js";
import { ACCENT, widthOf } from "./shapes.js";
import { element, rounded } from "./text.js";

export class RankingStage {
  constructor(report) {
    this.dial = new Dial(
      (penalty) => this.draw(penalty),
      (penalty) => report({ penalty }),
    );
    this.plot = new Plot("ranking", () => [this.data.table]);
    this.node = element("div", {}, this.dial.node, this.plot.node);
  }

  get busy() {
    return this.dial.busy;
  }

  load(data) {
    this.data = data;
    this.plot.node.style.height = `${92 + 27 * data.places}px`;
    this.dial.configure({ ...data.dial, snaps: true });
  }

  set({ penalty = null }) {
    this.dial.set(penalty);
  }

  draw(penalty) {
    const { names, scores, blend, places, dial } = this.data;
    const step = penalty === null ? null : nearestPenalty(dial.stops, penalty);
    const shown = step === null ? blend : scores[step];
    const order = shown.map((_, i) => i).sort((a, b) => shown[b] - shown[a]);
    const y = shown.map((_, i) => Math.min(order.indexOf(i), places + 0.5));
    const top = Math.max(...shown, 1);
    // Names take the left of the frame, so that they can slide with their bars.
    const inset = 18 + Math.max(...names.map((name) => widthOf(name)));
    const [start, ends] = [y.map(() => 0), shown.map((score) => Math.max(score, 0) / top)];
    const nearest =
      step !== null && dial.stops[step] !== penalty ? ", the nearest that was measured" : "";
    this.plot.glideTo({
      title: "The oddest rows",
      note: step === null ? "at all λ at once" : `at λ = ${rounded(dial.stops[step])}${nearest}`,
      x: { label: "score (typical row: 0)", range: [0, 1.25], inset, bare: true },
      y: { range: [places - 0.42, -0.7], bare: true },
      marks: [
        {
          kind: "boxes",
          x: start,
          x2: ends,
          y: y.map((v) => v - 0.36),
          y2: y.map((v) => v + 0.36),
          colour: ACCENT,
          opacity: 0.8,
        },
        { kind: "labels", x: start, y, texts: names, anchor: "end", dx: -8 },
        {
          kind: "labels",
          x: ends,
          y,
          texts: shown.map((score) => score.toFixed(1).replace("-", "−")),
          anchor: "start",
          dx: 6,
        },
      ].map((mark) => ({ ...mark, glides: true })),
    });
  }
}
