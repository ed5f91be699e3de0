// The pictures against λ: the weights, the spectrum and the score.

import { weightAt } from "./metric.js";
import { nearestPenalty } from "./scale.js";
import { ACCENT, INK } from "./shapes.js";
import { clamp, percent, rounded } from "./text.js";

const MAX_CURVES = 64;
const CURVE_POINTS = 60;
const LEFT = 58; // the same for the two pictures that share λ as their axis

const onAxis = ({ range: [low, high] }, penalty) =>
  penalty === 0 || (penalty >= low && penalty <= high);

/** A line at λ. Where λ is off the axis, an arrow points to it. */
function penaltyMark(axis, penalty, [bottom, top]) {
  if (onAxis(axis, penalty))
    return { kind: "line", x: [penalty, penalty], y: [bottom, top], colour: ACCENT };
  const [low, high] = axis.range;
  const place =
    penalty > high
      ? { x: [high], y: [top], texts: ["λ →"], anchor: "end", dy: 9 }
      : { x: [low], y: [bottom], texts: ["← λ"], anchor: "start", dy: -16 };
  return { kind: "labels", ...place, colour: ACCENT, bold: true };
}

/** Each function here prepares what λ leaves alone, and gives a function from λ to a picture. */
export function weightsPicture({ eigenvalues, colour }, axis) {
  const count = Math.min(eigenvalues.length, MAX_CURVES);
  const drawn = Array.from(
    { length: count },
    (_, i) => eigenvalues[Math.round((i * (eigenvalues.length - 1)) / (count - 1 || 1))],
  );
  const [low, high] = axis.range;
  const along = [
    0,
    ...Array.from({ length: CURVE_POINTS + 1 }, (_, i) => low * (high / low) ** (i / CURVE_POINTS)),
  ];
  const curves = (values, style) => ({
    kind: "line",
    x: values.flatMap(() => [...along, null]),
    y: values.flatMap((d) => [...along.map((penalty) => weightAt(d, penalty)), null]),
    ...style,
  });
  const all = curves(drawn, {
    colour,
    width: count > 12 ? 1 : 1.6,
    opacity: count > 12 ? 0.55 : 0.9,
  });
  const range = [-0.05, 1.06];
  return (penalty, read) => {
    const dimension = eigenvalues.reduce((sum, d) => sum + weightAt(d, penalty) ** 2, 0);
    const dotted = onAxis(axis, penalty) ? drawn : [];
    return {
      title:
        count < eigenvalues.length
          ? `Weights, of ${count} evenly spaced components`
          : "Weight of each component",
      note:
        dimension < 1
          ? `not even 1 of ${rounded(eigenvalues.length, 6)} is evened out`
          : `about ${rounded(dimension)} of ${rounded(eigenvalues.length, 6)} are evened out`,
      left: LEFT,
      x: { ...axis, label: "λ" },
      y: { label: "√(d / (d + λ))", range },
      marks: [
        all,
        curves(read === null ? [] : [eigenvalues[read]], { colour: INK, width: 2 }),
        penaltyMark(axis, penalty, range),
        {
          kind: "dots",
          x: dotted.map(() => penalty),
          y: dotted.map((d) => weightAt(d, penalty)),
          colour: ACCENT,
          size: 6,
        },
      ],
    };
  };
}

export function spectrumPicture({ eigenvalues, dropped, colour }) {
  const positive = [...eigenvalues, ...dropped].filter((d) => d > 0);
  if (!positive.length) positive.push(1); // no kept direction varies within a class
  const count = eigenvalues.length + dropped.length;
  const range = [Math.min(...positive) / 8, Math.max(...positive) * 8];
  const across = [0.5 - count / 40, count + 0.5 + count / 40];
  const dots = (values, first, keep, style) => {
    const kept = values.map((_, i) => i).filter((i) => values[i] > 0 && keep(values[i]));
    return {
      kind: "dots",
      x: kept.map((i) => first + i),
      y: kept.map((i) => values[i]),
      size: count > 40 ? 4.5 : 7,
      ...style,
    };
  };
  return (penalty, read) => {
    const above = eigenvalues.filter((d) => d > penalty).length;
    const inside = penalty >= range[0] && penalty <= range[1];
    const level = clamp(penalty, ...range);
    const note =
      read === null
        ? `${rounded(above, 6)} of ${rounded(eigenvalues.length, 6)} above λ`
        : `no. ${read + 1}: d = ${rounded(eigenvalues[read])}, weight ${rounded(weightAt(eigenvalues[read], penalty))}`;
    const arrow = inside ? "λ" : penalty > level ? "λ ↑" : "λ ↓";
    return {
      title: "Spectrum",
      note,
      x: { label: "component", range: across, whole: true },
      y: { label: "eigenvalue d", range, log: true },
      marks: [
        {
          kind: "boxes",
          x: [across[0]],
          x2: [across[1]],
          y: [range[0]],
          y2: [level],
          colour: ACCENT,
          opacity: 0.1,
        },
        dots(dropped, eigenvalues.length + 1, () => true, {
          hollow: true,
          width: 1,
          opacity: 0.45,
        }),
        dots(eigenvalues, 1, (d) => d > penalty, { colour }),
        dots(eigenvalues, 1, (d) => d <= penalty, { colour, opacity: 0.6 }),
        { kind: "line", x: inside ? across : [], y: [level, level], colour: ACCENT },
        {
          kind: "labels",
          x: [across[1]],
          y: [level],
          texts: [arrow],
          colour: ACCENT,
          bold: true,
          anchor: "end",
          dx: -4,
          dy: level > range[1] / 8 ? 12 : -11,
        },
        {
          kind: "dots",
          x: read === null ? [] : [read + 1],
          y: [eigenvalues[read]],
          size: 13,
          hollow: true,
        },
      ],
    };
  };
}

/** A score is only ever marked at a λ where it was measured. */
export function scorePicture({ title, label, penalties, curves, shares }, dial) {
  const { axis } = dial;
  const values = curves.flatMap((curve) => curve.values);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const span = Math.max(most - least, 0.02);
  const range = shares ? [-0.05, 1.06] : [least - 0.15 * span, most + 0.3 * span];
  const steps = penalties.map((_, i) => i).filter((i) => onAxis(axis, penalties[i]));
  const at = (chosen, curve) => ({
    x: chosen.map((i) => penalties[i]),
    y: chosen.map((i) => curve.values[i]),
  });
  const still = curves.flatMap((curve) => [
    { kind: "line", ...at(steps, curve), colour: curve.colour, dash: curve.dash, name: curve.name },
    { kind: "dots", ...at(steps, curve), colour: curve.colour, size: 4 },
  ]);
  const suggested = at([penalties.indexOf(dial.suggested)], curves[0]);
  if (!shares) {
    const side =
      dial.suggested > Math.sqrt(axis.range[0] * axis.range[1])
        ? { anchor: "end", dx: -7 }
        : { anchor: "start", dx: 7 };
    still.push(
      { kind: "dots", ...suggested, symbol: "diamond", size: 11, hollow: true, width: 1.5 },
      { kind: "labels", ...suggested, texts: ["suggested"], dy: -15, size: 13, ...side },
    );
  }
  return (penalty) => {
    const step = nearestPenalty(penalties, penalty);
    const read = curves.map(({ values }) =>
      shares ? percent(values[step]) : values[step].toFixed(3).replace("-", "−"),
    );
    const marked = steps.includes(step) ? [step] : [];
    return {
      title,
      note: `${read.join(" and ")}, measured at λ = ${dial.spell(penalties[step])}`,
      left: LEFT,
      x: { ...axis, label: "λ" },
      y: { label, range, percent: shares, most: 1 },
      marks: [
        ...still,
        penaltyMark(axis, penalty, range),
        ...curves.map((curve) => ({
          kind: "dots",
          ...at(marked, curve),
          colour: ACCENT,
          size: 10,
        })),
      ],
    };
  };
}
