// Makes a flame graph interactive. The picture is complete without it.
(function () {
  "use strict";

  /**
   * @typedef {object} Box
   * @property {Element} group
   * @property {Element} rect
   * @property {Element | null} label
   * @property {string} name
   * @property {string} figures
   * @property {number} from Its left edge, as a share of the whole.
   * @property {number} to
   * @property {number} y
   */

  const svgSpace = "http://www.w3.org/2000/svg";
  const htmlSpace = "http://www.w3.org/1999/xhtml";

  /** @type {(id: string) => Element} */
  const byId = (id) => /** @type {Element} */ (document.getElementById(id));
  /** @type {(element: Element, name: string) => number} */
  const numberIn = (element, name) => Number(element.getAttribute(name));

  const area = byId("boxes");
  const svg = /** @type {Element} */ (area.parentElement);
  // What holds the graph where a user has put it into a page. It is null for a file of its own.
  const frame = svg.parentElement;
  const bar = byId("bar");
  const details = byId("details");
  const caption = details.textContent;
  const margin = numberIn(area, "data-margin");
  const characterWidth = numberIn(area, "data-character-width");
  const textInset = numberIn(area, "data-text-inset");
  const rootOnTop = area.getAttribute("data-root-on-top") === "true";
  const fitsWindow = area.getAttribute("data-fits-window") === "true";

  /** @type {(group: Element) => Box} */
  function readBox(group) {
    const [title, rect, label] = Array.from(group.children);
    const [name, figures] = String(title.textContent).split("\n");
    const [from, to] = [numberIn(group, "data-from"), numberIn(group, "data-to")];
    return { group, rect, label: label || null, name, figures, from, to, y: numberIn(rect, "y") };
  }

  const boxes = Array.from(area.children, readBox);
  const boxOfGroup = new Map(boxes.map((box) => [box.group, box]));
  const root = boxes[0];
  let zoomed = root;
  let current = root;

  /** @type {(tag: string, id: string, parent: Element) => HTMLElement} */
  function addControl(tag, id, parent) {
    const control = document.createElementNS(htmlSpace, tag);
    control.id = id;
    return parent.appendChild(control);
  }

  const holder = bar.appendChild(document.createElementNS(svgSpace, "foreignObject"));
  holder.setAttribute("width", "100%");
  holder.setAttribute("height", "40");
  const controls = addControl("div", "controls", holder);
  const matched = addControl("span", "matched", controls);
  const search = /** @type {HTMLInputElement} */ (addControl("input", "search", controls));
  const reset = /** @type {HTMLButtonElement} */ (addControl("button", "reset", controls));
  search.type = "search";
  search.placeholder = "Search: name or regex";
  search.setAttribute("aria-label", search.placeholder);
  matched.setAttribute("aria-live", "polite");
  reset.textContent = "Reset zoom";

  /** @type {(text: string, room: number) => string} */
  function shorten(text, room) {
    if (text.length <= room) return text;
    const characters = Array.from(text);
    return characters.length <= room ? text : characters.slice(0, Math.max(room - 1, 0)).join("") + "…";
  }

  /** @type {(box: Box, x: number, width: number) => void} */
  function place(box, x, width) {
    box.rect.setAttribute("x", x.toFixed(2));
    box.rect.setAttribute("width", (width > 2 * textInset ? width - 1 : width).toFixed(2));
    const room = Math.floor((width - 2 * textInset) / characterWidth);
    if (room >= 3 && !box.label) {
      box.label = box.group.appendChild(document.createElementNS(svgSpace, "text"));
      box.label.setAttribute("y", String(box.y + numberIn(box.rect, "height") - 4));
    }
    if (!box.label) return;
    box.label.setAttribute("x", (x + textInset).toFixed(2));
    const characters = Array.from(box.name);
    const dropped = characters.length > room ? numberIn(box.group, "data-qualifiers") : 0;
    box.label.textContent = room >= 3 ? shorten(characters.slice(dropped).join(""), room) : "";
  }

  function draw() {
    const span = numberIn(svg, "width") - 2 * margin;
    const scale = span / (zoomed.to - zoomed.from);
    for (const box of boxes) {
      const isNearerRoot = rootOnTop ? box.y < zoomed.y : box.y > zoomed.y;
      const isCaller = isNearerRoot && box.from <= zoomed.from && box.to >= zoomed.to;
      const isInside = !isNearerRoot && box.from >= zoomed.from && box.to <= zoomed.to;
      box.group.classList.toggle("caller", isCaller);
      box.group.classList.toggle("outside", !isCaller && !isInside);
      if (isCaller) place(box, margin, span);
      if (isInside) place(box, margin + (box.from - zoomed.from) * scale, (box.to - box.from) * scale);
    }
    reset.disabled = zoomed === root;
  }

  /** @type {(box: Box) => void} */
  function zoomTo(box) {
    if (box.to <= box.from) return;
    zoomed = box;
    draw();
    choose(box);
  }

  /**
   * Those of `found` that are not inside another.
   * @type {(found: Box[]) => Box[]}
   */
  function outermost(found) {
    let reached = 0;
    const inOrder = [...found].sort((a, b) => a.from - b.from || Math.abs(a.y - root.y) - Math.abs(b.y - root.y));
    return inOrder.filter((box) => box.to > reached && (reached = box.to));
  }

  /**
   * @typedef {object} Index
   * @property {Map<string, {number: number, shares: number[]}>} names
   * @property {number[][]} hidden The numbers of the names in each grey box.
   */

  /** @type {Index | undefined} */
  let index;

  /** @type {() => Index} */
  function readIndex() {
    const lines = String(byId("index").textContent).split("\n");
    const end = lines.indexOf("");
    const names = new Map();
    lines.slice(0, end).forEach((line, at) => {
      const fields = line.split("\t");
      names.set(fields.pop(), { number: at + 1, shares: fields.map(Number) });
    });
    const hidden = lines.slice(end + 1).map((line) => {
      let number = 0;
      return line.split(" ").filter(Boolean).map((step) => (number += parseInt(step, 36)));
    });
    return { names, hidden };
  }

  /**
   * A whole name finds just itself. Other text is found as it stands, or as an expression.
   * @type {(query: string, isName: boolean) => (name: string) => boolean}
   */
  function matcherFor(query, isName) {
    if (isName) return (name) => name === query;
    try {
      const pattern = new RegExp(query, query === query.toLowerCase() ? "i" : "");
      return (name) => name.includes(query) || pattern.test(name);
    } catch (error) {
      return (name) => name.includes(query);
    }
  }

  /**
   * The shares of the profile and of any baseline that the matches have for certain.
   * @type {(drawn: Box[], known: {shares: number[]}[]) => number[]}
   */
  function leastShares(drawn, known) {
    const sides = root.group.hasAttribute("data-after") ? ["data-after", "data-before"] : [""];
    return sides.map((side, at) => {
      const covered = drawn.reduce((sum, box) => sum + (side ? numberIn(box.group, side) : box.to - box.from), 0);
      return known.reduce((most, { shares }) => Math.max(most, shares[at]), covered);
    });
  }

  /** @type {(share: number, isExact: boolean) => string} */
  function percentage(share, isExact) {
    const places = share > 0 && share < 0.001 ? 3 : 1;
    const scale = 10 ** places;
    return `${((isExact ? Math.round(100 * share * scale) : Math.floor(100 * share * scale + 1e-5)) / scale).toFixed(places)}%`;
  }

  function highlightMatches() {
    const query = search.value;
    const { names, hidden } = (index = index || readIndex());
    const grey = boxes.filter((box) => box.group.classList.contains("narrow"));
    const named = boxes.filter((box) => box !== root && !box.group.classList.contains("narrow"));
    const matches = query === "" ? () => false : matcherFor(query, names.has(query) || named.some((box) => box.name === query));
    const known = [...names].filter(([name]) => matches(name)).map(([, entry]) => entry);
    const numbers = new Set(known.map(({ number }) => number));
    const found = named.filter((box) => matches(box.name));
    // Without an index, any grey box may hold a match.
    const holders = grey.filter((_, at) => names.size === 0 || hidden[at].some((number) => numbers.has(number)));
    const marked = new Set(names.size > 0 ? found.concat(holders) : found);
    for (const box of boxes) box.group.classList.toggle("match", marked.has(box));

    const isExact = known.length === 1 || outermost(found.concat(holders)).every((box) => !box.group.classList.contains("narrow"));
    const [after, before] = leastShares(outermost(found), known).map((share) => percentage(share, isExact));
    const shares = before === undefined ? after : `${before} before, ${after} after`;
    const count = names.size > 0 && known.length > 1 ? ` in ${known.length} functions` : "";
    matched.textContent = query === "" ? "" : names.size > 0 && marked.size === 0 ? "No match" : `Matched ${isExact ? "" : "at least "}${shares}${count}`;
  }

  function fitWindow() {
    const width = Math.max(frame ? frame.clientWidth : window.innerWidth - 16, 300);
    svg.setAttribute("width", String(width));
    svg.setAttribute("viewBox", `0 0 ${width} ${svg.getAttribute("height")}`);
    draw();
  }

  /** @type {(event: Event) => Box | undefined} */
  const boxAt = (event) => boxOfGroup.get(/** @type {Element} */ (/** @type {Node} */ (event.target).parentNode));

  /** @type {(box: Box) => void} */
  function describe(box) {
    const room = Math.floor((numberIn(svg, "width") - 2 * margin) / characterWidth) - box.figures.length - 3;
    details.textContent = `${shorten(box.name, Math.max(room, 20))} (${box.figures})`;
  }

  /** @type {(box: Box) => void} */
  function choose(box) {
    current.group.classList.remove("current");
    current = box;
    box.group.classList.add("current");
  }

  /**
   * Sideways it is the next frame in the row; up or down it is the widest that touches this one.
   * @type {(key: string) => Box | undefined}
   */
  function neighbour(key) {
    const step = numberIn(root.rect, "height") + 1;
    const y = current.y + (key === "ArrowUp" ? -step : key === "ArrowDown" ? step : 0);
    const row = boxes.filter((box) => box.y === y && !box.group.classList.contains("outside"));
    if (y === current.y) return row.sort((a, b) => a.from - b.from)[row.indexOf(current) + (key === "ArrowLeft" ? -1 : 1)];
    const touching = row.filter((box) => box.from < current.to && box.to > current.from);
    return touching.sort((a, b) => b.to - b.from - (a.to - a.from))[0];
  }

  area.addEventListener("click", (event) => zoomTo(boxAt(event) || zoomed));
  area.addEventListener("mouseover", (event) => describe(boxAt(event) || current));
  area.addEventListener("keydown", (event) => {
    const { key, altKey } = /** @type {KeyboardEvent} */ (event);
    if (altKey || (key !== "Enter" && !key.startsWith("Arrow"))) return;
    event.preventDefault();
    if (key === "Enter") return zoomTo(current);
    choose(neighbour(key) || current);
    describe(current);
    current.rect.scrollIntoView({ block: "nearest" });
    // The bar stays on top, and must not hide it.
    const hidden = bar.getBoundingClientRect().height - (current.rect.getBoundingClientRect().top - (frame ? frame.getBoundingClientRect().top : 0));
    if (hidden > 0) (frame || window).scrollBy(0, -hidden);
  });
  area.addEventListener("mouseout", () => {
    details.textContent = caption;
  });
  reset.addEventListener("click", () => zoomTo(root));
  search.addEventListener("input", highlightMatches);
  window.addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (event.key === "Escape" && target === search) {
      search.value = "";
      highlightMatches();
      search.blur();
    } else if (target.matches("input, select, canvas")) {
      return;
    }
    // In a page, the browser's own search is of use too.
    if (event.key === "/" || (!frame && event.key === "f" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      search.focus();
    } else if (event.key === "Escape") {
      zoomTo(root);
    }
  });
  (frame || window).addEventListener("scroll", () => {
    bar.setAttribute("transform", `translate(0 ${frame ? frame.scrollTop : window.scrollY})`);
  });

  svg.classList.add("live");
  area.setAttribute("tabindex", "0");
  area.setAttribute("role", "application");
  area.setAttribute("aria-label", "Frames: arrows move, Enter zooms");
  details.setAttribute("aria-live", "polite");
  choose(root);
  reset.disabled = true;
  if (fitsWindow) {
    window.addEventListener("resize", fitWindow);
    fitWindow();
  }
  // A tall flame graph would otherwise open on its thinnest tips.
  if (!rootOnTop) window.addEventListener("load", () => window.scrollTo(0, numberIn(svg, "height")));
})();
