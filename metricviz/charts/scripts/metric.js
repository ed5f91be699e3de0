// The arithmetic of one λ, as in `core/spectrum.py`.

/** 1/√(d+λ) for each eigenvalue d. A direction with no spread gets a huge but finite scale. */
export function scalesAt(eigenvalues, penalty) {
  const penalized = eigenvalues.map((d) => d + penalty);
  const floor = 1e-8 * (penalized.findLast((value) => value > 0) ?? 1e8);
  return penalized.map((value) => 1 / Math.sqrt(Math.max(value, floor)));
}

export const weightAt = (eigenvalue, penalty) =>
  eigenvalue ? Math.sqrt(eigenvalue / (eigenvalue + penalty)) : 0;

/** Rows of 32-bit numbers, from their bytes in base 64. */
export function unpackRows(packed, width) {
  const letters = atob(packed);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  const cells = new Float32Array(bytes.buffer);
  return Array.from({ length: cells.length / width }, (_, i) =>
    cells.subarray(i * width, (i + 1) * width),
  );
}

/** The k rows nearest to one of them, in all dimensions, nearest first. */
export function nearestRows(rows, picked, scales, k) {
  const [own, found] = [rows[picked], []];
  for (let row = 0; row < rows.length; row++) {
    const other = rows[row];
    let squared = 0;
    const bound = found.length === k ? found[k - 1].squared : Infinity;
    for (let j = 0; j < scales.length && squared < bound; j++) {
      squared += ((other[j] - own[j]) * scales[j]) ** 2;
    }
    if (row === picked || squared >= bound) continue;
    found.splice(found.findLastIndex((near) => near.squared <= squared) + 1, 0, { row, squared });
    found.length = Math.min(found.length, k);
  }
  return found.map(({ row }) => row);
}
