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
  // What holds the graph in a page. It is null for a file of its own.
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
  search.placeholder = "Search (regex)";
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
   * The share that boxes cover, with a callee inside a matching caller counted once.
   * @type {(found: Box[]) => number}
   */
  function coveredShare(found) {
    let covered = 0;
    let reached = 0;
    for (const box of found.sort((a, b) => a.from - b.from)) {
      covered += Math.max(0, box.to - Math.max(reached, box.from));
      reached = Math.max(reached, box.to);
    }
    return covered;
  }

  /**
   * Text that is no valid expression, such as `operator[`, is searched for as it stands.
   * @type {(query: string) => (name: string) => boolean}
   */
  function matcherFor(query) {
    try {
      const pattern = new RegExp(query, query === query.toLowerCase() ? "i" : "");
      return (name) => pattern.test(name);
    } catch (error) {
      return (name) => name.includes(query);
    }
  }

  function highlightMatches() {
    const matches = matcherFor(search.value);
    const hidden = boxes.filter((box) => box.group.classList.contains("narrow"));
    const found = [];
    for (const box of boxes) {
      const isNamed = box !== root && !box.group.classList.contains("narrow");
      const isMatch = search.value !== "" && isNamed && matches(box.name);
      box.group.classList.toggle("match", isMatch);
      if (isMatch) found.push(box);
    }
    const share = (100 * coveredShare(found)).toFixed(1);
    const mayBeMore = (100 * coveredShare(found.concat(hidden))).toFixed(1) !== share;
    matched.textContent = search.value === "" ? "" : `Matched ${mayBeMore ? "at least " : ""}${share}%`;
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
    if (target.matches("input, select, canvas")) return;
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
