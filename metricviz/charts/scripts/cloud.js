// The rows' coordinates in the spectrum's directions: their distances at any λ, and a flat picture.

import { ACCENT } from "./shapes.js";

const MARGIN = 0.25; // in standard deviations
const UNFRAMED_SHARE = 0.008; // of the rows, on each side: a few outliers must not shrink the cloud to a speck

function spreadOf(values) {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  return Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length);
}

/** Of all but the outliers, and of the picked row. */
function axisOf(label, values, picked) {
  const sorted = values.toSorted((a, b) => a - b);
  const cut = Math.floor(UNFRAMED_SHARE * values.length);
  const framed = [sorted[cut], sorted.at(-1 - cut), values[picked]];
  return { label, range: [Math.min(...framed) - MARGIN, Math.max(...framed) + MARGIN], bare: true };
}

export class Cloud {
  /** `packed` has rows of 32-bit numbers, as bytes in base 64. */
  constructor({ packed, directions, groups, codes }, eigenvalues) {
    const cells = new Float32Array(Uint8Array.from(atob(packed), (c) => c.charCodeAt(0)).buffer);
    const width = eigenvalues.length;
    this.rows = codes.map((_, row) => cells.subarray(row * width, (row + 1) * width));
    Object.assign(this, { directions, groups, codes, eigenvalues });
  }

  /** 1/√(d+λ) for each eigenvalue d, as in `core/spectrum.py`. A λ of null is Euclidean distance. */
  scales(penalty) {
    const penalized = this.eigenvalues.map((d) => (penalty === null ? 1 : d + penalty));
    const floor = 1e-8 * (penalized.findLast((value) => value > 0) ?? 1e8);
    return penalized.map((value) => 1 / Math.sqrt(Math.max(value, floor)));
  }

  /** From one row to all, in every direction, over their median. */
  distances(picked, penalty) {
    const [own, scales] = [this.rows[picked], this.scales(penalty)];
    const distances = this.rows.map((row) => {
      let squared = 0;
      for (let j = 0; j < scales.length; j++) squared += ((row[j] - own[j]) * scales[j]) ** 2;
      return Math.sqrt(squared);
    });
    const apart = Float64Array.from(distances.filter(Boolean)).sort();
    const median = (apart[(apart.length - 1) >> 1] + apart[apart.length >> 1]) / 2 || 1;
    return distances.map((distance) => distance / median);
  }

  /** The picture in two of the directions, and each row's place in it. */
  picture(penalty, { picked, nearest }) {
    const scales = this.scales(penalty);
    const scaled = this.directions.map((j) => this.rows.map((row) => row[j] * scales[j]));
    const widest = Math.max(...scaled.map(spreadOf)) || 1;
    const [x, y = x.map(() => 0)] = scaled.map((values) => values.map((value) => value / widest));
    const [across, up = ""] = this.directions.map((j) => `direction ${j + 1}`);
    const at = (rows) => ({ x: rows.map((row) => x[row]), y: rows.map((row) => y[row]) });
    const members = (code) => [...x.keys()].filter((row) => this.codes[row] === code);
    const picture = {
      title: "The rows in two directions, as this distance sees them",
      note: scales.length > 2 ? `The nearest are found in all ${scales.length} directions` : "",
      equal: true,
      x: axisOf(across, x, picked),
      y: axisOf(up, y, picked),
      marks: [
        ...this.groups.map((group, i) => ({
          kind: "dots",
          ...at(members(i)),
          ...group,
          opacity: 0.6,
        })),
        { kind: "line", ...at(nearest.flatMap((row) => [picked, row])), width: 1, opacity: 0.6 },
        { kind: "dots", ...at(nearest), size: 13, hollow: true, colour: ACCENT },
        { kind: "dots", ...at([picked]), size: 11, symbol: "diamond" },
      ],
    };
    return [picture, { x, y }];
  }
}
