// The table of functions: it sorts and filters all rows, and shows a few at a time.
(function () {
  "use strict";

  /** @typedef {{heading: string, isName: boolean, cells: string[], values: (number | boolean)[]}} Column */

  /** @type {(selector: string) => HTMLElement} */
  const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

  /** @type {Column[]} */
  const given = JSON.parse(String(find("#table-data").textContent));
  const names = given[0];
  const columns = [...given.slice(1), names];
  const filter = /** @type {HTMLInputElement} */ (find("#function-filter"));
  const firstRows = 25;
  const order = names.cells.map((_, row) => row);
  const lowerNames = names.cells.map((name) => name.toLowerCase());
  let limit = firstRows;

  function draw() {
    const wanted = filter.value.toLowerCase();
    const rows = order.filter((row) => lowerNames[row].includes(wanted));
    const body = /** @type {HTMLTableSectionElement} */ (find("tbody"));
    body.replaceChildren();
    for (const row of rows.slice(0, limit)) {
      const line = body.insertRow();
      for (const column of columns) {
        const cell = line.insertCell();
        cell.textContent = column.cells[row];
        if (column.isName) cell.className = "name";
      }
    }
    const shown = Math.min(limit, rows.length);
    find("#function-count").textContent = `${shown.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
    find("#more").hidden = shown === rows.length;
  }

  /** @type {(column: Column, header: HTMLElement) => void} */
  function sortBy(column, header) {
    const current = header.getAttribute("aria-sort");
    const ascends = current ? current === "descending" : column.isName;
    for (const other of Array.from(document.querySelectorAll("th"))) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", ascends ? "ascending" : "descending");
    const keys = column.isName ? lowerNames : column.values;
    order.sort((a, b) => (Number(keys[a] > keys[b]) - Number(keys[a] < keys[b])) * (ascends ? 1 : -1) || a - b);
    draw();
  }

  const heading = /** @type {HTMLTableSectionElement} */ (find("thead")).insertRow();
  for (const column of columns) {
    const header = heading.appendChild(document.createElement("th"));
    header.scope = "col";
    if (column.isName) header.className = "name";
    if (column.heading === "self") header.setAttribute("aria-sort", "descending");
    const canSort = column.isName || column.values.length > 0;
    const label = header.appendChild(document.createElement(canSort ? "button" : "span"));
    label.textContent = column.heading;
    if (canSort) label.addEventListener("click", () => sortBy(column, header));
  }
  filter.addEventListener("input", () => {
    limit = firstRows;
    draw();
  });
  find("#more").addEventListener("click", () => {
    limit *= 4;
    draw();
  });
  draw();
})();
