// The merged graphs. A box's children are worked out only when it is wide enough to be drawn.

import { functionAt } from "../../viewer/script/selection.js";

/** @import { Selection } from "../../viewer/script/selection.js" */

/**
 * @typedef {object} Box
 * @property {number} entry -1 for all samples, and for a grey box.
 * @property {Box | null} parent
 * @property {number} step The item of a zoom path that leads here from the parent.
 * @property {number} now
 * @property {number} before
 * @property {number} width
 * @property {number[]} nodes The tree nodes that the box stands for.
 * @property {number[]} leaves In an inverted graph, the leaf at which the samples of each of `nodes` end.
 * @property {Box[] | null} children The widest first.
 *
 * @typedef {object} Placed A rectangle to draw.
 * @property {number} entry
 * @property {number} x In pixels.
 * @property {number} width
 * @property {number} row
 * @property {"frame" | "caller" | "grey" | "title"} kind
 * @property {string} [label] Shown in place of the entry's name.
 * @property {Box} [box]
 * @property {import("../../viewer/script/time_order.js").Span} [span] In the time-order graph.
 * @property {number} [thread]
 * @property {[number, number, number][]} [activity] In a thread's heading, the left edge, the width and the relative height of each bar.
 * @property {number[]} [rows] For a thread's heading, the thread's rows.
 */

/** @type {(entry: number, parent: Box | null) => Box} */
const newBox = (entry, parent) => ({ entry, parent, step: entry, now: 0, before: 0, width: 0, nodes: [], leaves: [], children: null });

export class BoxTree {
  /**
   * @param {Selection} selection
   * @param {boolean} isInverted
   */
  constructor(selection, isInverted) {
    this.selection = selection;
    this.isInverted = isInverted;
    /** @type {Box} */
    this.root = { ...newBox(-1, null), now: selection.now.total[0], before: selection.before?.total[0] ?? 0, width: selection.width[0], nodes: [0] };
    /** @type {(Box | undefined)[]} */
    this.byEntry = new Array(selection.profile.entries.length);
  }

  /** @type {(box: Box) => Box[]} */
  childrenOf(box) {
    if (box.children) return box.children;
    /** @type {Box[]} */
    const children = [];
    /** @type {(entry: number, node: number, now: number, before: number, width: number) => Box} */
    const add = (entry, node, now, before, width) => {
      const child = this.byEntry[entry] ?? (this.byEntry[entry] = children[children.push(newBox(entry, box)) - 1]);
      child.now += now;
      child.before += before;
      child.width += width;
      child.nodes.push(node);
      return child;
    };
    if (this.isInverted) this.addCallers(box, add);
    else this.addCallees(box, add);
    for (const child of children) this.byEntry[child.entry] = undefined;
    return (box.children = children.sort((a, b) => b.width - a.width || a.entry - b.entry));
  }

  /** @typedef {(entry: number, node: number, now: number, before: number, width: number) => Box} AddChild */

  /** @type {(box: Box, add: AddChild) => void} */
  addCallees(box, add) {
    const { profile, isHidden, now, before, width } = this.selection;
    const { entry, end } = profile.tree;
    for (const caller of box.nodes) {
      for (let node = caller + 1; node < end[caller]; ) {
        // A hidden node's children follow it, and take its place.
        const isPassedThrough = width[node] > 0 && isHidden[entry[node]];
        if (width[node] > 0 && !isPassedThrough) add(entry[node], node, now.total[node], before?.total[node] ?? 0, width[node]);
        node = isPassedThrough ? node + 1 : end[node];
      }
    }
  }

  /** @type {(box: Box, add: AddChild) => void} */
  addCallers(box, add) {
    const { profile, shown, now, before } = this.selection;
    /** @type {(entry: number, node: number, leaf: number) => void} */
    const addLeaf = (entry, node, leaf) => {
      const earlier = before ? before.self[leaf] : 0;
      add(entry, node, now.self[leaf], earlier, Math.max(now.self[leaf], earlier)).leaves.push(leaf);
    };
    if (box === this.root) {
      for (let node = 0; node < shown.length; node++) {
        if (now.self[node] > 0 || (before && before.self[node] > 0)) addLeaf(functionAt(profile, node), node, node);
      }
      return;
    }
    box.nodes.forEach((node, at) => {
      const caller = shown[profile.tree.parent[node]];
      if (caller !== 0) addLeaf(profile.tree.entry[caller], caller, box.leaves[at]);
    });
  }

  /**
   * Merges a box's children from index `first` on into one box.
   * @type {(box: Box, first: number) => Box}
   */
  restOf(box, first) {
    const rest = { ...newBox(-1, box), step: -1 - first, children: this.childrenOf(box).slice(first) };
    for (const child of rest.children) {
      rest.now += child.now;
      rest.before += child.before;
      rest.width += child.width;
    }
    return rest;
  }

  /**
   * Follows a zoom path as far as it exists in the selection, and returns the box there.
   * @type {(path: number[]) => Box}
   */
  find(path) {
    let box = this.root;
    for (const step of path) {
      const next = step < 0 ? this.restOf(box, -1 - step) : this.childrenOf(box).find(({ entry }) => entry === step);
      if (!next || next.width === 0) break;
      box = next;
    }
    return box;
  }

  /**
   * Lays out the zoomed box at full width, under its nearest callers.
   * @type {(zoomed: Box, pixels: number, minWidth: number, mostRows: number) => Placed[]}
   */
  layOut(zoomed, pixels, minWidth, mostRows) {
    const callers = [];
    for (let box = zoomed.parent; box; box = box.parent) if (box.entry >= 0) callers.push(box);
    const mostCallers = 4;
    const above = zoomed === this.root ? [] : [this.root, ...callers.slice(0, mostCallers).reverse()];
    /** @type {Placed[]} */
    const placed = above.map((box, row) => ({ entry: box.entry, x: 0, width: pixels, row, kind: "caller", box }));
    if (callers.length > mostCallers) placed[0].label = `all, and ${callers.length - mostCallers} more above`;
    const scale = pixels / zoomed.width;
    placed.push({ entry: zoomed.entry, x: 0, width: pixels, row: above.length, kind: zoomed.step < 0 && zoomed !== this.root ? "grey" : "frame", box: zoomed });
    for (let at = above.length; at < placed.length; at++) {
      const { box, row, kind, width } = placed[at];
      if (!box || row + 1 >= mostRows || width < minWidth || (kind === "grey" && box !== zoomed)) continue;
      let x = placed[at].x;
      for (const [index, child] of this.childrenOf(box).entries()) {
        // The first child is always drawn. Otherwise a zoom to a grey box could show only that box again.
        const isNarrow = child.width * scale < minWidth && (index > 0 || box !== zoomed);
        const drawn = isNarrow ? this.restOf(box, index) : child;
        placed.push({ entry: drawn.entry, x, width: drawn.width * scale, row: row + 1, kind: isNarrow ? "grey" : "frame", box: drawn });
        x += child.width * scale;
        if (isNarrow) break;
      }
    }
    return placed;
  }
}

/** @type {(box: Box) => number[]} */
export function zoomPathOf(box) {
  const path = [];
  for (let at = box; at.parent; at = at.parent) path.push(at.step);
  return path.reverse();
}
