// The timeline: a lane for when each thread ran, and the stacks of one of them. Times are in microseconds.
(function () {
  "use strict";

  /**
   * `busy` is pairs of start and length; `spans` is fours of start, length, depth and an index into the names.
   * @typedef {{name: string, busyTime: number, busy: number[], spans: number[]}} Thread
   * @typedef {{start: number, end: number, depth: number, name: string, short: string, colour: string}} Span
   */

  /** @type {(id: string) => HTMLElement} */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

  /** @type {{shortest: number, names: string[][], threads: Thread[]} | null} */
  const data = JSON.parse(String(byId("timeline-data").textContent));
  if (!data || data.threads.length === 0) return;
  const { names, threads, shortest } = data;

  const rowHeight = 18;
  const labelWidth = 170;
  const characterWidth = 6.65;
  // A canvas can be only so tall.
  const mostRows = 800;
  const [lanes, axis, chart] = ["lanes", "axis", "chart"].map((id) => /** @type {HTMLCanvasElement} */ (byId(id)));
  const chooser = /** @type {HTMLSelectElement} */ (byId("thread"));
  const whole = threads.reduce((end, { busy }) => Math.max(end, busy[busy.length - 2] + busy[busy.length - 1]), 0.001);

  let from = 0;
  let to = whole;
  /** @type {Span[][]} The chosen thread's, by depth and in time order. */
  let rows = [];
  /** @type {Span | undefined} */
  let current;
  let isDrawingDue = false;

  const width = () => Math.max(byId("chart-frame").clientWidth, labelWidth + 50);
  /** @type {(time: number) => number} */
  const xOf = (time) => labelWidth + ((time - from) / (to - from)) * (width() - labelWidth);
  /** @type {(x: number) => number} */
  const timeAt = (x) => from + ((x - labelWidth) / (width() - labelWidth)) * (to - from);
  /** @type {(name: string) => string} */
  const colour = (name) => getComputedStyle(document.body).getPropertyValue(name);
  /** @type {(text: string, pixels: number) => string} */
  const fitted = (text, pixels) => (text.length * characterWidth <= pixels ? text : text.slice(0, Math.max(0, pixels / characterWidth - 1)) + "…");

  /** @type {(time: number, finest?: number) => string} */
  function spell(time, finest = time / 100) {
    const [scale, unit] = time >= 1e6 ? [1e6, "s"] : time >= 1e3 ? [1e3, "ms"] : [1, "µs"];
    const places = Math.min(9, Math.max(0, Math.ceil(-Math.log10((finest || 1) / scale))));
    return `${Number((time / scale).toFixed(places))} ${unit}`;
  }

  /** @type {(canvas: HTMLCanvasElement, height: number) => CanvasRenderingContext2D} */
  function cleared(canvas, height) {
    const density = Math.min(window.devicePixelRatio, 2);
    canvas.style.width = `${width()}px`;
    canvas.style.height = `${height}px`;
    canvas.width = width() * density;
    canvas.height = height * density;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(density, density);
    pen.font = '11px "DejaVu Sans Mono", Menlo, Consolas, monospace';
    return pen;
  }

  /**
   * Returns what gives the pixels of each of a row's stretches in turn; nothing for one that is out of sight
   * or falls on a pixel that is drawn.
   * @type {() => (start: number, end: number) => number[] | undefined}
   */
  function rowPlacer() {
    const right = width();
    const scale = (right - labelWidth) / (to - from);
    let drawnUntil = 0;
    return (start, end) => {
      const left = Math.max(labelWidth + (start - from) * scale, labelWidth);
      const edge = Math.min(labelWidth + (end - from) * scale, right);
      if (end < from || start > to || edge < drawnUntil) return undefined;
      drawnUntil = Math.max(edge, left + 1);
      return [left, drawnUntil - left];
    };
  }

  function drawLanes() {
    const shown = threads.slice(0, mostRows);
    const pen = cleared(lanes, shown.length * rowHeight);
    const [panel, ink, accent, faint] = ["--panel", "--ink", "--accent", "--faint"].map(colour);
    shown.forEach(({ name, busy }, index) => {
      const [y, isChosen, place] = [index * rowHeight, index === chooser.selectedIndex, rowPlacer()];
      pen.fillStyle = panel;
      if (isChosen) pen.fillRect(0, y, width(), rowHeight);
      pen.fillStyle = ink;
      pen.fillText(fitted(name, labelWidth - 10), 4, y + 13);
      pen.fillStyle = isChosen ? accent : faint;
      for (let at = 0; at < busy.length; at += 2) {
        const box = place(busy[at], busy[at] + busy[at + 1]);
        if (box) pen.fillRect(box[0], y + 4, box[1], rowHeight - 8);
      }
    });
  }

  function drawAxis() {
    const pen = cleared(axis, 22);
    const rough = ((to - from) * 110) / (width() - labelWidth);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
    pen.fillStyle = colour("--faint");
    for (let tick = Math.ceil(from / step); tick * step <= to; tick++) {
      pen.fillRect(xOf(tick * step) + 1, 4, 1, 18);
      pen.fillText(spell(tick * step, step), xOf(tick * step) + 5, 15);
    }
  }

  function drawChart() {
    const pen = cleared(chart, Math.max(rows.length, 3) * rowHeight);
    pen.fillStyle = colour("--ink");
    pen.fillText(fitted(threads[chooser.selectedIndex].name, labelWidth - 10), 4, 13);
    pen.strokeStyle = colour("--ink");
    pen.lineWidth = 2;
    for (const row of rows) {
      const place = rowPlacer();
      for (const span of row) {
        const box = place(span.start, span.end);
        if (!box) continue;
        const [x, y, size] = [box[0], span.depth * rowHeight, box[1]];
        pen.fillStyle = span.colour;
        pen.fillRect(x, y, size > 6 ? size - 1 : size, rowHeight - 1);
        if (span === current) pen.strokeRect(x + 1, y + 1, size - 2, rowHeight - 3);
        pen.fillStyle = "#1c1917";
        if (size > 26) pen.fillText(fitted(span.name.length * characterWidth > size - 6 ? span.short : span.name, size - 6), x + 3, y + 13);
      }
    }
  }

  function drawSoon() {
    if (isDrawingDue) return;
    isDrawingDue = true;
    requestAnimationFrame(() => {
      isDrawingDue = false;
      drawLanes();
      drawAxis();
      drawChart();
    });
  }

  /** @type {(start: number, length: number) => void} */
  function show(start, length) {
    const size = Math.min(whole, Math.max(length, 0.01, whole * 1e-10));
    from = Math.min(Math.max(0, start), whole - size);
    to = from + size;
    chart.dataset.range = `${from} ${to}`;
    drawSoon();
  }

  /** @type {(factor: number, around?: number) => void} */
  const zoom = (factor, around = (from + to) / 2) => show(around - (around - from) * factor, (to - from) * factor);
  /** @type {(span: Span | undefined) => void} */
  const zoomTo = (span) => span && show(span.start - (span.end - span.start) / 20, (span.end - span.start) * 1.1);

  /** @type {(span: Span | undefined) => void} */
  function describe(span) {
    byId("span").textContent = span ? `${spell(span.end - span.start)} from ${spell(span.start, (to - from) / 1000)}: ${span.name}` : "";
  }

  function takeThread() {
    const { spans } = threads[chooser.selectedIndex];
    rows = [];
    for (let at = 0; at < spans.length; at += 4) {
      const [start, length, depth] = [spans[at], spans[at + 1], spans[at + 2]];
      const [name, short, fill] = names[spans[at + 3]];
      if (depth >= mostRows) continue;
      while (rows.length <= depth) rows.push([]);
      rows[depth].push({ start, end: start + length, depth, name, short, colour: fill });
    }
    current = undefined;
    describe(current);
    drawSoon();
  }

  /** @type {(event: MouseEvent) => Span | undefined} */
  function spanUnder(event) {
    const [early, late] = [timeAt(event.offsetX - 1), timeAt(event.offsetX + 1)];
    const row = event.offsetX < labelWidth ? [] : rows[Math.floor(event.offsetY / rowHeight)] || [];
    return row.find((span) => span.end >= early && span.start <= late);
  }

  /** @type {(key: string) => Span | undefined} */
  function neighbour(key) {
    if (!current) return (rows[0] || []).find((span) => span.end >= from);
    const { start, end, depth } = current;
    if (key === "ArrowUp") return (rows[depth - 1] || []).find((span) => span.end > start);
    if (key === "ArrowDown") return (rows[depth + 1] || []).find((span) => span.start >= start && span.start < end);
    return rows[depth][rows[depth].indexOf(current) + (key === "ArrowLeft" ? -1 : 1)];
  }

  /** @type {(key: string) => void} */
  function move(key) {
    current = neighbour(key) || current;
    if (!current) return;
    describe(current);
    const frame = byId("chart-frame");
    frame.scrollTop = Math.min(current.depth * rowHeight, Math.max(frame.scrollTop, (current.depth + 1) * rowHeight - frame.clientHeight));
    show(current.end < from || current.start > to ? current.start - (to - from) / 2 : from, to - from);
  }

  chart.addEventListener("keydown", (event) => {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = { "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), Escape: () => show(0, whole), Enter: () => zoomTo(current) };
    const action = event.key.startsWith("Arrow") ? () => move(event.key) : actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });

  let dragged = 0;
  for (const canvas of [lanes, chart]) {
    canvas.addEventListener("pointerdown", () => (dragged = 0));
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1) return canvas === chart && describe(spanUnder(event) || current);
      dragged += Math.abs(event.movementX);
      show(timeAt(labelWidth - event.movementX), to - from);
    });
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(2 ** (Math.max(-100, Math.min(100, event.deltaY)) / 200), timeAt(Math.max(event.offsetX, labelWidth)));
    }, { passive: false });
  }
  chart.addEventListener("click", (event) => dragged < 4 && zoomTo((current = spanUnder(event))));
  lanes.addEventListener("click", (event) => {
    if (dragged >= 4) return;
    chooser.selectedIndex = Math.min(threads.length - 1, Math.floor(event.offsetY / rowHeight));
    takeThread();
  });
  chooser.addEventListener("change", () => {
    byId("lanes-frame").scrollTop = (chooser.selectedIndex - 3) * rowHeight;
    takeThread();
  });
  byId("zoom-in").addEventListener("click", () => zoom(0.5));
  byId("zoom-out").addEventListener("click", () => zoom(2));
  byId("zoom-reset").addEventListener("click", () => show(0, whole));
  window.addEventListener("resize", drawSoon);
  window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawSoon);

  for (const { name, busyTime } of threads) chooser.add(new Option(`${name}: ${spell(busyTime)}`));
  const isDeep = threads.some(({ spans }) => spans.some((value, at) => at % 4 === 2 && value >= mostRows));
  byId("thinned").textContent =
    (shortest > 0 ? `To keep this page small, spans under ${spell(shortest)} are left out; the writer perfetto keeps all. ` : "") +
    (threads.length > mostRows ? `Only the ${mostRows} busiest threads have lanes. ` : "") +
    (isDeep ? `Only the outer ${mostRows} frames are drawn.` : "");
  byId("timeline").hidden = byId("timeline-link").hidden = false;
  takeThread();
  show(0, whole);
})();
