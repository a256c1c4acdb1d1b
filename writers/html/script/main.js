// Ties the parts of the page to the view in its URL.

import { Controls } from "./controls.js";
import { showDetails } from "./details.js";
import { byId, inputById } from "./dom.js";
import { functionTotals, pathTo } from "./figures.js";
import { countOf, formatShare } from "./format.js";
import { Graph } from "./graph.js";
import { Overview } from "./overview.js";
import { unpackProfile } from "./profile.js";
import { findMatches } from "./search.js";
import { select } from "./selection.js";
import { FunctionTable } from "./table.js";
import { readView, selectionKey, writeView } from "./view.js";

/** @import { Matches } from "./search.js" */
/** @import { Profile } from "./profile.js" */
/** @import { ChangeView, View } from "./view.js" */

class Page {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.view = readView(location.hash, profile);
    this.selection = select(profile, this.view);
    this.totals = functionTotals(this.selection);
    /** @type {Matches | null} */
    this.matches = this.view.search ? findMatches(this.selection, this.view.search) : null;
    /** Which of the matches was last zoomed to. */
    this.visited = -1;

    /** @type {ChangeView} */
    this.change = (changes, how = "push") => {
      const fragment = writeView({ ...this.view, ...changes }, profile);
      if (fragment !== writeView(this.view, profile)) history[how === "push" ? "pushState" : "replaceState"](null, "", fragment);
      this.showFragment(fragment);
    };
    this.controls = new Controls(profile, this.change);
    this.overview = new Overview(profile, this.change);
    this.graph = new Graph(profile, this.change);
    this.table = new FunctionTable(profile, this.change);
  }

  listen() {
    addEventListener("popstate", () => this.showFragment(location.hash));
    addEventListener("resize", () => this.show());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.show());
    addEventListener("keydown", (event) => this.press(event));
    const search = inputById("search");
    search.oninput = () => this.change({ search: search.value }, this.view.search ? "replace" : "push");
    byId("next").onclick = () => this.visitMatch(1);
    byId("reset").onclick = () => this.resetZoom();
    // Following the link would overwrite the URL fragment that holds the view.
    document.querySelector(".alert a")?.addEventListener("click", (event) => {
      event.preventDefault();
      byId("account").scrollIntoView();
    });
  }

  /** @type {(fragment: string) => void} */
  showFragment(fragment) {
    const [old, view] = [this.view, readView(fragment, this.profile)];
    const isOtherSelection = selectionKey(view) !== selectionKey(old);
    this.view = view;
    if (isOtherSelection) {
      this.selection = select(this.profile, view);
      this.totals = functionTotals(this.selection);
    }
    if (isOtherSelection || view.search !== old.search) {
      this.matches = view.search ? findMatches(this.selection, view.search) : null;
      this.visited = -1;
    }
    this.show();
    // On a narrow screen the panel is below the table.
    if (view.chosen >= 0 && view.chosen !== old.chosen && byId("rows").contains(document.activeElement)) byId("details").scrollIntoView({ block: "nearest" });
  }

  show() {
    const { view, selection, totals, matches } = this;
    this.controls.show(view, selection);
    this.overview.show(view, selection);
    this.graph.show(view, selection, matches);
    this.table.show(view, selection, totals, matches);
    showDetails(view, selection, totals, this.change);
    inputById("reset").disabled = view.graph === "time" ? !view.range : view.zoom.length === 0;
    inputById("next").disabled = !matches?.nodes.length;
    byId("matched").textContent = matches ? this.describe(matches) : "";
  }

  /** @type {(matches: Matches) => string} */
  describe({ isMatch, nodes, now, before }) {
    if (nodes.length === 0) return "No match";
    const { selection, totals } = this;
    const functions = isMatch.filter((is, entry) => is && totals.now.total[entry] + (totals.before?.total[entry] ?? 0) > 0).length;
    const share = formatShare(now, selection.now.total[0]);
    const shares = selection.before ? `${formatShare(before, selection.before.total[0])} before, ${share} after` : share;
    return `Matched ${shares} in ${countOf(functions, "function")}, ${this.visited < 0 ? "at" : `${this.visited + 1} of`} ${countOf(nodes.length, "place")}`;
  }

  /**
   * Zooms to the next largest place at which a match is called.
   * @type {(step: number) => void}
   */
  visitMatch(step) {
    const { width } = this.selection;
    const nodes = [...(this.matches?.nodes ?? [])].sort((a, b) => width[b] - width[a]);
    if (nodes.length === 0) return;
    this.visited = (Math.max(this.visited, step < 0 ? 0 : -1) + step + nodes.length) % nodes.length;
    const zoom = pathTo(this.selection, nodes[this.visited]);
    this.change({ graph: "top-down", zoom, chosen: zoom[zoom.length - 1] });
  }

  resetZoom() {
    this.change(this.view.graph === "time" ? { range: null } : { zoom: [] });
  }

  /** @type {(event: KeyboardEvent) => void} */
  press(event) {
    const target = /** @type {Element} */ (event.target);
    if (event.key === "Enter" && target === byId("search")) {
      this.visitMatch(event.shiftKey ? -1 : 1);
    } else if (event.key === "/" && !target.matches("input[type=search], input[type=number], select")) {
      event.preventDefault();
      inputById("search").select();
      inputById("search").focus();
    } else if (event.key === "Escape" && byId("threads").hasAttribute("open")) {
      byId("threads").removeAttribute("open");
    } else if (event.key === "Escape") {
      if (target === byId("search")) this.change({ search: "" }, "replace");
      this.resetZoom();
    }
  }
}

const page = new Page(await unpackProfile(byId("data").textContent ?? ""));
byId("explorer").hidden = false;
page.listen();
page.show();
