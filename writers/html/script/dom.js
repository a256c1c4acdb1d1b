// Small helpers for the page. Users' text only ever becomes text nodes.

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, properties?: Partial<HTMLElementTagNameMap[Tag]>, ...children: (Node | string)[]) => HTMLElementTagNameMap[Tag]} */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Replaces an element's children. Keyboard focus moves to the new child that has the same `name`.
 * @type {(parent: Element, children: (Node | string)[]) => void}
 */
export function refill(parent, children) {
  const name = parent.contains(document.activeElement) ? document.activeElement?.getAttribute("name") : null;
  parent.replaceChildren(...children);
  if (name) /** @type {HTMLElement | null} */ (parent.querySelector(`[name="${CSS.escape(name)}"]`))?.focus({ preventScroll: true });
}

/** @type {(name: string) => string} */
export const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

export const canvasFont = '11px "DejaVu Sans Mono", Menlo, Consolas, "Liberation Mono", monospace';

/**
 * Clears a canvas, and makes it sharp at its width on the page.
 * @type {(canvas: HTMLCanvasElement, height: number) => CanvasRenderingContext2D}
 */
export function startDrawing(canvas, height) {
  // Browsers refuse a canvas that is much taller than this.
  const scale = Math.min(devicePixelRatio, 16000 / height);
  canvas.style.height = `${height}px`;
  [canvas.width, canvas.height] = [Math.round(canvas.clientWidth * scale), Math.round(height * scale)];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(scale, scale);
  pen.font = canvasFont;
  return pen;
}
