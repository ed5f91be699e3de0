// The small pictures. Each function prepares what λ leaves alone, and gives one from λ to a picture.

import { nearestPenalty } from "./scale.js";
import { ACCENT, BLUE } from "./shapes.js";
import { clamp, percent, rounded } from "./text.js";

const MAX_CURVES = 128;
const CURVE_POINTS = 60;
const SHARES = [-0.05, 1.06];

const weightAt = (d, penalty) => (d ? Math.sqrt(d / (d + penalty)) : 0);

export const dimensionAt = (eigenvalues, penalty) =>
  eigenvalues.reduce((sum, d) => sum + weightAt(d, penalty) ** 2, 0);

/** Where a λ is drawn. One that is off the axis stays at its end. */
const alongAxis = ({ range }, penalty) => penalty && clamp(penalty, ...range);

function penaltyLine(axis, penalty, y) {
  return { kind: "line", x: y.map(() => alongAxis(axis, penalty)), y, colour: ACCENT };
}

export function weightsPicture({ eigenvalues }, { axis }) {
  const count = Math.min(eigenvalues.length, MAX_CURVES);
  const isAll = count === eigenvalues.length;
  const drawn = Array.from(
    { length: count },
    (_, i) => eigenvalues[Math.round((i * (eigenvalues.length - 1)) / (count - 1 || 1))],
  );
  const [low, high] = axis.range;
  const along = [
    0,
    ...Array.from({ length: CURVE_POINTS + 1 }, (_, i) => low * (high / low) ** (i / CURVE_POINTS)),
  ];
  const curves = {
    kind: "line",
    x: drawn.flatMap(() => [...along, null]),
    y: drawn.flatMap((d) => [...along.map((penalty) => weightAt(d, penalty)), null]),
    colour: BLUE,
    width: 1,
    opacity: count > 12 ? 0.45 : 0.9,
  };
  return (penalty) => {
    const x = drawn.map(() => alongAxis(axis, penalty));
    const y = drawn.map((d) => weightAt(d, penalty));
    const dots = { kind: "dots", x, y, colour: ACCENT, size: 6 };
    return {
      title: isAll ? "Each direction's weight" : `Weights of ${count} of the directions`,
      x: { ...axis, label: "λ" },
      y: { label: "√(d / (d + λ))", range: SHARES },
      marks: [curves, penaltyLine(axis, penalty, SHARES), dots],
    };
  };
}

export function spectrumPicture({ eigenvalues, dropped }) {
  const positive = [...eigenvalues, ...dropped].filter((d) => d > 0);
  if (!positive.length) positive.push(1); // no kept direction varies within a class
  const count = eigenvalues.length + dropped.length;
  const range = [Math.min(...positive) / 8, Math.max(...positive) * 8];
  const across = [0.5 - count / 40, count + 0.5 + count / 40];
  const dots = (values, first, style) => ({
    kind: "dots",
    x: values.map((d, i) => (d > 0 ? first + i : null)),
    y: values,
    size: count > 40 ? 4.5 : 7,
    ...style,
  });
  const still = [
    dots(dropped, eigenvalues.length + 1, { hollow: true, width: 1, opacity: 0.45 }),
    dots(eigenvalues, 1, { colour: BLUE }),
  ];
  return (penalty) => {
    const level = clamp(penalty, ...range);
    const under = { x: [across[0]], x2: [across[1]], y: [range[0]], y2: [level] };
    return {
      title: `Spectrum: ${rounded(eigenvalues.filter((d) => d > penalty).length, 6)} above λ`,
      x: { label: "direction", range: across, whole: true },
      y: { label: "eigenvalue d", range, log: true },
      marks: [
        { kind: "boxes", ...under, colour: ACCENT, opacity: 0.1 },
        ...still,
        { kind: "line", x: across, y: [level, level], colour: ACCENT },
      ],
    };
  };
}

/** A score is only ever marked at a λ where it was measured. */
export function scorePicture({ score: { title, penalties, curves, shares } }, dial) {
  const values = curves.flatMap((curve) => curve.y);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  // A flat curve must look flat.
  const margin = Math.max(0.12 * (most - least), (0.1 - (most - least)) / 2);
  const range = shares ? SHARES : [least - margin, most + margin];
  const x = penalties.map((penalty) => alongAxis(dial.axis, penalty));
  const lines = curves.map((curve) => ({ kind: "line", x, ...curve }));
  return (penalty) => {
    const step = nearestPenalty(penalties, penalty);
    const y = curves.map((curve) => curve.y[step]);
    const read = y.map(shares ? percent : (value) => value.toFixed(3).replace("-", "−"));
    return {
      title,
      note: `${read.join(" and ")} at λ = ${dial.spell(penalties[step])}`,
      x: { ...dial.axis, label: "λ" },
      y: { range, percent: shares, most: 1 },
      marks: [
        ...lines,
        penaltyLine(dial.axis, penalty, range),
        { kind: "dots", x: y.map(() => x[step]), y, colour: ACCENT, size: 10 },
      ],
    };
  };
}
