// Makes a flame graph interactive. The picture is complete without it.

import { countOf, formatShare } from "../../viewer/script/format.js";
import { matcherFor } from "../../viewer/script/matching.js";
import { byId, Frame, numberIn } from "./frame.js";
import { HiddenStacks } from "./hidden_stacks.js";

/**
 * `from` and `to` are the edges as shares of the whole, and `shares` are those of the profile and of any baseline.
 * @typedef {import("./frame.js").Box & {from: number, to: number, shares: number[]}} Box
 */

const frame = new Frame();

/** @type {(group: Element) => Box} */
function readBox(group) {
  const [name, figures] = String(group.children[0].textContent).split("\n");
  const [from, to] = [numberIn(group, "data-from"), numberIn(group, "data-to")];
  const qualifiers = numberIn(group, "data-qualifiers");
  const shares = group.hasAttribute("data-after") ? [numberIn(group, "data-after"), numberIn(group, "data-before")] : [to - from];
  const row = Math.round((numberIn(group.children[1], "y") - frame.top) / frame.rowHeight);
  return { group, name, shortName: qualifiers > 0 ? Array.from(name).slice(qualifiers).join("") : name, figures, from, to, shares, x: 0, width: 0, row };
}

const boxes = Array.from(frame.area.children, readBox);
const [root] = boxes;
const rows = boxes.reduce((most, { row }) => Math.max(most, row + 1), 0);
const depthOf = (/** @type {Box} */ { row }) => Math.abs(row - root.row);
let zoomed = root;
let visible = boxes;

function draw() {
  const scale = frame.span / (zoomed.to - zoomed.from);
  visible = boxes.filter((box) => {
    const isNearerRoot = depthOf(box) < depthOf(zoomed);
    const isCaller = isNearerRoot && box.from <= zoomed.from && box.to >= zoomed.to;
    const isInside = !isNearerRoot && box.from >= zoomed.from && box.to <= zoomed.to;
    box.group.classList.toggle("caller", isCaller);
    box.group.classList.toggle("outside", !isCaller && !isInside);
    [box.x, box.width] = isCaller ? [0, frame.span] : [(box.from - zoomed.from) * scale, (box.to - box.from) * scale];
    return isCaller || isInside;
  });
  for (const box of visible) frame.place(box);
  frame.reset.disabled = zoomed === root;
  frame.fit(rows);
}

/** @type {(box: Box) => void} */
function zoomTo(box) {
  if (box.to <= box.from) return;
  zoomed = box;
  draw();
  frame.choose(box);
}

/**
 * Those of `found` that are not inside another.
 * @type {(found: Box[]) => Box[]}
 */
function outermost(found) {
  let reached = 0;
  return [...found].sort((a, b) => a.from - b.from || depthOf(a) - depthOf(b)).filter((box) => box.to > reached && (reached = box.to));
}

const grey = boxes.filter(({ group }) => group.classList.contains("narrow"));
const functions = boxes.filter(({ group }) => !group.hasAttribute("class"));
/** @type {HiddenStacks | undefined} */
let hidden;

/** @type {(query: string) => void} */
function search(query) {
  // A profile can be too large for the file to hold its hidden stacks. Any grey box may then hold a match.
  const stacks = byId("data").textContent ? (hidden ??= new HiddenStacks(String(byId("data").textContent))) : undefined;
  const names = new Set([...functions.map(({ name }) => name), ...(stacks?.names ?? [])]);
  const matches = matcherFor(query, (text) => names.has(text));
  const isMatch = stacks?.names.map(matches) ?? [];
  /** @type {Map<Box, number[]>} */
  const found = new Map(functions.filter(({ name }) => matches(name)).map((box) => [box, box.shares]));
  grey.forEach((box, at) => {
    const shares = stacks?.matchedIn(at, isMatch);
    if (shares?.some(Boolean)) found.set(box, shares);
  });
  for (const box of boxes) box.group.classList.toggle("match", found.has(box));

  const unsure = stacks ? [] : grey;
  const counted = outermost([...found.keys(), ...unsure]);
  const [after, before] = root.shares.map((_, side) => {
    const least = counted.reduce((sum, box) => sum + (found.get(box)?.[side] ?? 0), 0);
    const most = counted.reduce((sum, box) => sum + (found.get(box) ?? box.shares)[side], 0);
    // The shares in the file have ten decimals, and their errors add up.
    const [low, high] = [least, most].map((share) => formatShare(Number(share.toFixed(7)), 1));
    return low === high ? low : `${low} to ${high}`;
  });
  const count = [...names].filter(matches).length;
  const shares = before === undefined ? after : `${before} before, ${after} after`;
  frame.matched.textContent = query.trim() === "" ? "" : counted.length === 0 ? "No match" : `Matched ${shares}${stacks && count > 1 ? ` in ${countOf(count, "function")}` : ""}`;
  frame.fit(rows);
}

frame.start({ draw, visible: () => visible, enter: (box) => zoomTo(/** @type {Box} */ (box)), reset: () => zoomTo(root), search });
// A tall flame graph would otherwise open on its thinnest tips.
if (root.row > 0) addEventListener("load", () => scrollTo(0, numberIn(frame.svg, "height")));
