// Moves between boxes with the arrow keys.

/**
 * Returns the next box in the row for a key that points sideways, and otherwise the widest box that touches `from`.
 * @type {<Box extends {x: number, width: number, row: number}>(boxes: Box[], from: Box, key: string) => Box | undefined}
 */
export function neighbour(boxes, from, key) {
  const row = from.row + (key === "ArrowUp" ? -1 : key === "ArrowDown" ? 1 : 0);
  const inRow = boxes.filter((other) => other.row === row).sort((a, b) => a.x - b.x);
  if (row === from.row) return inRow[inRow.indexOf(from) + (key === "ArrowLeft" ? -1 : 1)];
  const touching = inRow.filter(({ x, width }) => x < from.x + from.width - 1e-6 && x + width > from.x + 1e-6);
  return touching.sort((a, b) => b.width - a.width)[0];
}
