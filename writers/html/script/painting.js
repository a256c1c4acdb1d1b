// Draws a scene's rectangles.

import { countOf } from "../../viewer/script/format.js";
import { cutTo } from "../../viewer/script/names.js";
import { holdsMatch, matchedPixels } from "../../viewer/script/search.js";
import { startDrawing, themeColour } from "./dom.js";
import { isWithinNoise } from "./noise.js";
import { drawAxis } from "./time_pictures.js";

/** @import { Profile } from "../../viewer/script/profile.js" */
/** @import { Matches } from "../../viewer/script/search.js" */
/** @import { Selection } from "../../viewer/script/selection.js" */
/** @import { Placed } from "./boxes.js" */
/** @import { Scene } from "./scene.js" */

export const rowHeight = 18;

/** @type {(placed: Placed, profile: Profile) => string} */
export function nameOf({ label, kind, entry, box }, profile) {
  if (kind === "grey") return box ? countOf(box.children?.length ?? 0, "narrow frame") : "more calls";
  return label ?? (entry < 0 ? "all" : profile.entries[entry].name);
}

/**
 * The colour runs from blue (gone) through grey to red (new).
 * @type {(before: number, now: number) => string}
 */
function colourOfChange(before, now) {
  const strength = Math.abs(now - before) / Math.max(now, before);
  return `hsl(${now > before ? 4 : 214} ${Math.min(85, 600 * strength)}% ${91 - 28 * strength}%)`;
}

/** @type {(placed: Placed, selection: Selection) => string} */
function colourOf({ kind, entry, box }, selection) {
  const { profile } = selection;
  if (kind === "grey") return "#c4c0bc";
  if (entry < 0 || profile.entries[entry].isThread) return "#cbd5e1";
  if (!selection.before || !box) return profile.entries[entry].colour;
  return isWithinNoise(box, selection) ? colourOfChange(1, 1) : colourOfChange(box.before, box.now);
}

/**
 * Whether a match lies further down than is drawn.
 * @type {(placed: Placed, isLastRow: boolean, matches: Matches, profile: Profile) => boolean}
 */
function hidesMatch({ kind, box }, isLastRow, matches, profile) {
  const hidden = kind === "grey" ? (box?.children ?? []) : isLastRow && box ? [box] : [];
  return hidden.some(({ entry, nodes, leaves }) => matches.isMatch[entry] || (leaves.length === 0 && nodes.some((node) => holdsMatch(matches, profile, node))));
}

/** @type {(placed: Placed, profile: Profile, room: number) => string} */
function fittingName(placed, profile, room) {
  const name = nameOf(placed, profile);
  return cutTo(name.length <= room || placed.entry < 0 ? name : profile.entries[placed.entry].shortName, room);
}

/** @type {(canvas: HTMLCanvasElement, scene: Scene, selection: Selection, matches: Matches | null, chosen: number) => void} */
export function paint(canvas, scene, selection, matches, chosen) {
  const { profile } = selection;
  const pen = startDrawing(canvas, Math.max(scene.rows, 2) * rowHeight);
  const characterWidth = pen.measureText("m").width;
  const [ink, panel, busy] = ["ink", "panel", "activity"].map(themeColour);
  pen.strokeStyle = ink;
  if (scene.range) drawAxis(pen, scene.range, canvas.clientWidth);
  for (const placed of scene.placed) {
    const { x, width, row, kind, entry } = placed;
    const isMatch = matches !== null && matches.isMatch[entry] === 1;
    const leadsToMatch = matches !== null && !isMatch && hidesMatch(placed, row === scene.rows - 1, matches, profile);
    const isDimmed = kind === "caller" || (matches !== null && kind !== "title" && !leadsToMatch);
    pen.globalAlpha = isDimmed && !isMatch ? 0.4 : 1;
    pen.fillStyle = kind === "title" ? panel : isMatch ? "#e879f9" : leadsToMatch ? "#f0b8f8" : colourOf(placed, selection);
    // Leave a gap of one pixel between neighbours, if the box is wide enough.
    pen.fillRect(x, row * rowHeight, width > 6 ? width - 1 : Math.max(width, isMatch || leadsToMatch ? 1 : 0), rowHeight - 1);
    pen.fillStyle = busy;
    for (const [left, own, share] of placed.activity ?? []) pen.fillRect(left, (row + 1) * rowHeight - 1, own, -Math.max(1, share * (rowHeight - 1)));
    pen.fillStyle = "#e879f9";
    for (const [left, own] of matches && placed.rows && scene.range ? matchedPixels(matches, profile, placed.rows, scene.range, width) : []) pen.fillRect(left, (row + 1) * rowHeight - 5, own, 4);
    const isFaint = pen.globalAlpha < 1;
    pen.globalAlpha = 1;
    if (entry === chosen && entry >= 0 && width > 3) pen.strokeRect(x + 0.5, row * rowHeight + 0.5, width - 2, rowHeight - 2);
    const room = Math.floor((width - 6) / characterWidth);
    pen.fillStyle = isFaint || kind === "title" ? ink : "#1c1917";
    if (room >= 3) pen.fillText(fittingName(placed, profile, room), x + 3, (row + 1) * rowHeight - 6);
  }
}
