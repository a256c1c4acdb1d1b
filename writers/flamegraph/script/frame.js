// What surrounds the boxes of a flame graph or a flame chart: the bar with its controls, the size, and the keys.

import { cutTo } from "../../viewer/script/names.js";
import { neighbour } from "../../viewer/script/navigation.js";

/**
 * @typedef {object} Box
 * @property {Element} group
 * @property {string} name
 * @property {string} shortName
 * @property {string} figures
 * @property {number} x In pixels, without the margin.
 * @property {number} width
 * @property {number} row From the top.
 *
 * @typedef {object} Picture
 * @property {() => void} draw
 * @property {() => Box[]} visible
 * @property {(box: Box) => void} enter
 * @property {() => void} reset
 * @property {(query: string) => void} search
 */

const htmlSpace = "http://www.w3.org/1999/xhtml";

/** @type {(id: string) => Element} */
export const byId = (id) => /** @type {Element} */ (document.getElementById(id));

/** @type {(element: Element, name: string) => number} */
export const numberIn = (element, name) => Number(element.getAttribute(name));

/** @type {(parent: Element, tag: string, attributes?: Record<string, string | number>, space?: string) => Element} */
export function add(parent, tag, attributes = {}, space = "http://www.w3.org/2000/svg") {
  const element = parent.appendChild(document.createElementNS(space, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** @type {(parent: Element, tag: string, attributes?: Record<string, string>, text?: string | null) => HTMLElement} */
const addHtml = (parent, tag, attributes = {}, text = "") => /** @type {HTMLElement} */ (Object.assign(add(parent, tag, attributes, htmlSpace), { textContent: text }));

export class Frame {
  constructor() {
    this.area = byId("boxes");
    this.svg = /** @type {Element} */ (this.area.parentElement);
    // What holds the picture where a user has put it into a page. It is null for a file of its own.
    this.holder = this.svg.parentElement;
    this.margin = numberIn(this.area, "data-margin");
    this.rowHeight = numberIn(this.area, "data-row-height");
    this.characterWidth = numberIn(this.area, "data-character-width");
    this.textInset = numberIn(this.area, "data-text-inset");
    this.fitsWindow = this.area.getAttribute("data-fits-window") === "true";
    this.bar = byId("bar");
    /** The top of the first row, before the boxes are moved to make room for the controls. */
    this.top = numberIn(this.bar.children[0], "height") + this.margin;
    this.caption = byId("details").textContent ?? "";
    /** The width that the boxes have. */
    this.span = 0;
    /** @type {Box | undefined} */
    this.current = undefined;

    // The bar's texts become HTML, which wraps on a narrow screen.
    const texts = Array.from(this.bar.children);
    this.bar.replaceChildren();
    this.panel = addHtml(add(this.bar, "foreignObject", { width: "100%" }), "div", { id: "panel" });
    // Without this, a phone lays the picture out for a wide screen and shrinks it.
    if (!this.holder) addHtml(this.panel, "meta", { name: "viewport", content: "width=device-width, initial-scale=1, minimum-scale=1" });
    const head = addHtml(this.panel, "div", { id: "head" });
    addHtml(head, "div", { id: "title" }, texts[1].textContent);
    this.matched = addHtml(head, "span", { id: "matched", "aria-live": "polite" });
    const controls = addHtml(head, "span", { id: "controls" });
    const prompt = "Search: name or regex";
    this.search = /** @type {HTMLInputElement} */ (addHtml(controls, "input", { id: "search", type: "search", placeholder: prompt, "aria-label": prompt }));
    this.reset = /** @type {HTMLButtonElement} */ (addHtml(controls, "button", { id: "reset" }, "Reset zoom"));
    for (const text of texts.slice(2, -1)) this.addLine(text);
    this.details = addHtml(this.panel, "div", { id: "details", "aria-live": "polite" }, this.caption);
  }

  /**
   * Adds the subtitle, or a line of highlights in which a click on a function searches for it.
   * @type {(text: Element) => void}
   */
  addLine(text) {
    if (text.id) return void addHtml(this.panel, "div", { id: text.id }, text.textContent);
    const line = addHtml(this.panel, "div", { class: "highlight" });
    for (const part of text.children) {
      const name = part.getAttribute("data-name");
      const shown = addHtml(line, name ? "button" : "span", name ? { title: name } : { class: part.getAttribute("class") ?? "" }, part.textContent);
      if (name) shown.onclick = () => Object.assign(this.search, { value: name }).dispatchEvent(new Event("input"));
    }
  }

  /**
   * Makes the picture as tall as the bar and the rows need.
   * @type {(rows: number) => void}
   */
  fit(rows) {
    this.details.textContent = this.caption;
    // The line keeps its height while the pointer moves, so that the boxes stay where they are.
    this.details.style.height = "";
    this.details.style.height = `${this.details.offsetHeight}px`;
    const barHeight = this.panel.offsetHeight;
    this.bar.children[0].setAttribute("height", String(barHeight));
    this.area.setAttribute("transform", `translate(0 ${barHeight + this.margin - this.top})`);
    const height = barHeight + rows * this.rowHeight + 2 * this.margin;
    this.svg.setAttribute("height", String(this.holder ? height : Math.max(height, innerHeight)));
  }

  /** @type {(box: Box) => void} */
  place({ group, name, shortName, x, width, row }) {
    const rect = group.children[1];
    rect.setAttribute("x", (this.margin + x).toFixed(2));
    rect.setAttribute("width", (width > 2 * this.textInset ? width - 1 : width).toFixed(2));
    const room = Math.floor((width - 2 * this.textInset) / this.characterWidth);
    const label = group.lastElementChild?.localName === "text" ? group.lastElementChild : room >= 3 && add(group, "text", { y: this.top + (row + 1) * this.rowHeight - 5 });
    if (!label) return;
    label.setAttribute("x", (this.margin + x + this.textInset).toFixed(2));
    label.textContent = room >= 3 ? cutTo(cutTo(name, room) === name ? name : shortName, room) : "";
  }

  /** @type {(box: Box | undefined) => void} */
  describe(box) {
    const room = Math.floor(this.span / this.characterWidth);
    this.details.textContent = box ? `${cutTo(cutTo(box.name, room) === box.name ? box.name : box.shortName, room)}${box.figures && ` (${box.figures})`}` : this.caption;
  }

  /**
   * Makes a box the one that the arrow keys start from, and scrolls it into view.
   * @type {(box: Box) => void}
   */
  choose(box) {
    this.current?.group.classList.remove("current");
    this.current = box;
    box.group.classList.add("current");
    const rect = box.group.children[1];
    rect.scrollIntoView({ block: "nearest", inline: "nearest" });
    // The bar stays on top, and must not hide the box.
    const hidden = this.panel.offsetHeight - (rect.getBoundingClientRect().top - (this.holder?.getBoundingClientRect().top ?? 0));
    if (hidden > 0) (this.holder ?? window).scrollBy(0, -hidden);
  }

  /** @type {(picture: Picture) => void} */
  start(picture) {
    const { area, svg, holder, search } = this;
    /** @type {(event: Event) => Box | undefined} */
    const boxAt = ({ target }) => picture.visible().find(({ group }) => group === /** @type {Node} */ (target).parentNode);
    area.addEventListener("click", (event) => {
      const box = boxAt(event);
      if (box) picture.enter(box);
    });
    area.addEventListener("mouseover", (event) => this.describe(boxAt(event)));
    area.addEventListener("mouseout", () => this.describe(undefined));
    area.addEventListener("keydown", (event) => this.move(/** @type {KeyboardEvent} */ (event), picture));
    this.reset.onclick = () => picture.reset();
    search.oninput = () => picture.search(search.value);
    addEventListener("keydown", (event) => this.press(event, picture));
    (holder ?? window).addEventListener("scroll", () => this.bar.setAttribute("transform", `translate(0 ${holder ? holder.scrollTop : scrollY})`));

    svg.classList.add("live");
    area.setAttribute("tabindex", "0");
    area.setAttribute("role", "application");
    area.setAttribute("aria-label", "Frames: arrows move, Enter zooms");
    svg.removeAttribute("viewBox");
    if (this.fitsWindow) svg.setAttribute("width", "100%");
    const resize = () => {
      const span = this.panel.offsetWidth - 2 * this.margin;
      if (span === this.span) return;
      this.span = span;
      picture.draw();
    };
    resize();
    // This also notices a scroll bar that appears, which the window's own event does not.
    new ResizeObserver(() => requestAnimationFrame(resize)).observe(this.panel);
  }

  /** @type {(event: KeyboardEvent, picture: Picture) => void} */
  move(event, picture) {
    if (event.altKey || (event.key !== "Enter" && !event.key.startsWith("Arrow"))) return;
    event.preventDefault();
    const boxes = picture.visible();
    const from = this.current && boxes.includes(this.current) ? this.current : boxes[0];
    if (event.key === "Enter") return picture.enter(from);
    this.choose(neighbour(boxes, from, event.key) ?? from);
    this.describe(this.current);
  }

  /** @type {(event: KeyboardEvent, picture: Picture) => void} */
  press(event, picture) {
    const target = /** @type {Element} */ (event.target);
    if (event.key === "Escape" && target === this.search) {
      picture.search((this.search.value = ""));
      this.search.blur();
    } else if (target.matches("input, select, canvas")) {
      return;
    }
    // In a page, the browser's own search is of use too.
    if (event.key === "/" || (!this.holder && event.key === "f" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      this.search.focus();
    } else if (event.key === "Escape") {
      picture.reset();
    }
  }
}
