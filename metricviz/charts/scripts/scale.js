// An axis is {label, range, log, zero, ticks, percent, whole, bare}. Its scale runs from 0 to 1.

import { cheapest, clamp, percent, rounded } from "./text.js";

/** A log axis has no zero, so with `zero` this share of it is set aside for one. */
const ZERO_GAP = 0.06;

export function scaleOf({ range: [low, high], log, zero }) {
  if (!log) return (value) => (value - low) / (high - low);
  const gap = zero ? ZERO_GAP : 0;
  const [start, span] = [Math.log(low), Math.log(high / low)];
  return (value) => (value > 0 ? gap + ((1 - gap) * (Math.log(value) - start)) / span : 0);
}

/** Pairs of a value and its text, at most about `room` of them. */
export function ticksOf(axis, room) {
  if (axis.bare) return [];
  if (axis.ticks) return axis.ticks;
  const values = axis.log ? decades(axis, room) : roundNumbers(axis, room);
  const spell = (value) => (axis.log ? rounded(value) : spelledOn(axis, value));
  return values.map((value) => [value, axis.percent ? percent(value) : spell(value)]);
}

/** With the digits that this axis can tell apart. A comma would make a year look like a count. */
export function spelledOn({ range }, value) {
  const size = Math.max(...range.map(Math.abs));
  const digits = Number.isInteger(value)
    ? 15
    : 3 + Math.log10(size / Math.abs(range[1] - range[0]));
  const text = rounded(value, clamp(Math.round(digits), 3, 15));
  return size < 10_000 ? text.replace(",", "") : text;
}

/** Which of these λ is nearest on a log scale. Only zero is near to zero. */
export function nearestPenalty(penalties, penalty) {
  const logOf = (value) => Math.log(value || Number.MIN_VALUE);
  return cheapest(penalties, (value) => Math.abs(logOf(value) - logOf(penalty)));
}

function decades({ range: [low, high], zero }, room) {
  const [first, last] = [Math.ceil(Math.log10(low)), Math.floor(Math.log10(high))];
  const step = Math.max(Math.ceil((last - first + 1) / room), 1);
  const scale = scaleOf({ range: [low, high], log: true, zero });
  const values = zero ? [0] : [];
  for (let power = Math.ceil(first / step) * step; power <= last; power += step) {
    if (!zero || scale(10 ** power) > ZERO_GAP + 0.5 / room) values.push(Number(`1e${power}`));
  }
  return values;
}

function roundNumbers({ range, whole, most = Infinity }, room) {
  const [low, high] = [Math.min(...range), Math.min(Math.max(...range), most)];
  const least = Math.max((high - low) / room, whole ? 1 : 0);
  const step = (whole ? [1, 2, 5, 10] : [1, 2, 2.5, 5, 10])
    .map((m) => m * 10 ** Math.floor(Math.log10(least)))
    .find((s) => s >= least);
  const values = [];
  for (let n = Math.ceil(low / step); n * step <= high + step * 1e-6; n++) values.push(n * step);
  return values;
}
