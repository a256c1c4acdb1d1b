// Reads the stacks that a graph's grey boxes stand for. search_index.hpp describes the text.

export class HiddenStacks {
  /** @param {string} text */
  constructor(text) {
    const lines = text.split("\n");
    const end = lines.indexOf("");
    /** For each side, the share that a value of 1 is. */
    this.units = lines[0].split(" ").map(Number);
    this.names = lines.slice(1, end);
    this.boxes = lines.slice(end + 1);
  }

  /**
   * The share of each side that the samples of a grey box have, if their frames in the box include a match.
   * @type {(box: number, isMatch: boolean[]) => number[]}
   */
  matchedIn(box, isMatch) {
    const text = this.boxes[box];
    let at = 0;
    const next = () => {
      let number = 0;
      for (let scale = 1; ; scale *= 32) {
        const digit = text.charCodeAt(at++) - 63;
        number += (digit % 32) * scale;
        if (!(digit >= 32)) return number;
      }
    };
    const sums = this.units.map(() => 0);
    // For each frame whose callees are still to come, whether it or a caller matches.
    const callers = [false];
    while (at < text.length) {
      const frame = next();
      const matches = callers[callers.length - 1] || isMatch[Math.floor(frame / 8) - 1] === true;
      if (frame & 4) this.units.forEach((unit, side) => (sums[side] += next() * (matches ? unit : 0)));
      if (frame & 1) callers.pop();
      if (frame & 2) callers.push(matches);
    }
    return sums;
  }
}
