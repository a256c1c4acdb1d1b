// Ties the parts of the page to the view in its URL.

import { countOf, formatShare } from "../../viewer/script/format.js";
import { unpackProfile } from "../../viewer/script/profile.js";
import { findMatches, placesOf } from "../../viewer/script/search.js";
import { select } from "../../viewer/script/selection.js";
import { Controls } from "./controls.js";
import { showDetails } from "./details.js";
import { byId, inputById } from "./dom.js";
import { functionTotals, pathTo } from "./figures.js";
import { Graph } from "./graph.js";
import { LabelTable } from "./label_table.js";
import { Overview } from "./overview.js";
import { showSummary } from "./summary.js";
import { FunctionTable } from "./table.js";
import { readView, selectionKey, writeView } from "./view.js";

/** @import { Profile } from "../../viewer/script/profile.js" */
/** @import { Matches } from "../../viewer/script/search.js" */
/** @import { ChangeView, View } from "./view.js" */

class Page {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.view = readView(location.hash, profile);
    this.selection = select(profile, this.view);
    this.totals = functionTotals(this.selection);
    /** @type {Matches | null} */
    this.matches = null;
    /** @type {number[]} */
    this.places = [];
    /** Which of the places was last zoomed to. */
    this.visited = -1;
    this.search();

    /** @type {ChangeView} */
    this.change = (changes, how = "push") => {
      // Functions go by name only while labels are compared, so those that were chosen before may be others after.
      const switchesNames = changes.versus !== undefined && !changes.versus !== !this.view.versus;
      const fragment = writeView({ ...this.view, ...(switchesNames ? { focus: [], hide: [], zoom: [], chosen: -1 } : {}), ...changes }, profile);
      if (fragment !== writeView(this.view, profile)) history[how === "push" ? "pushState" : "replaceState"](null, "", location.href.split("#")[0] + fragment);
      this.showFragment(fragment);
    };
    this.controls = new Controls(profile, this.change);
    this.overview = new Overview(profile, this.change);
    this.graph = new Graph(profile, this.change);
    this.table = new FunctionTable(profile, this.change);
    this.labelTable = new LabelTable(profile, this.change);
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
    if (isOtherSelection || view.search !== old.search) this.search();
    this.show();
    if (view.zoom.length > 0 && String(view.zoom) !== String(old.zoom)) this.graph.reveal();
    // The details may open over the row that was clicked.
    else if (view.chosen !== old.chosen && byId("rows").contains(document.activeElement)) document.activeElement?.scrollIntoView({ block: "nearest" });
  }

  search() {
    this.matches = this.view.search.trim() ? findMatches(this.selection, this.view.search) : null;
    this.places = this.matches ? placesOf(this.selection, this.matches) : [];
    this.visited = -1;
  }

  show() {
    const { view, selection, totals, matches } = this;
    // The details come first, as they take room from the canvases.
    showDetails(view, selection, totals, this.change);
    showSummary(view, selection, totals, this.change);
    this.controls.show(view, selection);
    this.overview.show(view, selection);
    this.graph.show(view, selection, matches);
    this.table.show(view, selection, totals, matches);
    this.labelTable.show(view, matches);
    inputById("reset").disabled = view.graph === "time" ? !view.range : view.zoom.length === 0;
    inputById("next").disabled = !matches?.nodes.length;
    byId("matched").textContent = matches ? this.describe(matches) : "";
    // The default heading names the metric.
    document.querySelector("h1 span")?.replaceChildren(this.profile.metrics[view.metric].name);
    document.title = document.querySelector("h1")?.textContent ?? "";
  }

  /** @type {(matches: Matches) => string} */
  describe({ isMatch, nodes, now, before }) {
    if (nodes.length === 0) return "No match";
    const { selection, totals } = this;
    const functions = isMatch.filter((is, entry) => is && totals.now.total[entry] + (totals.before?.total[entry] ?? 0) > 0).length;
    const share = formatShare(now, selection.now.total[0]);
    const shares = selection.before ? `${formatShare(before, selection.before.total[0])} before, ${share} after` : share;
    return `Matched ${shares} in ${countOf(functions, "function")}, ${this.visited < 0 ? "at" : `${this.visited + 1} of`} ${countOf(this.places.length, "place")}`;
  }

  /**
   * Zooms to the next largest place at which a match is called.
   * @type {(step: number) => void}
   */
  visitMatch(step) {
    const count = this.places.length;
    if (count === 0) return;
    this.visited = (Math.max(this.visited, step < 0 ? 0 : -1) + step + count) % count;
    const zoom = pathTo(this.selection, this.places[this.visited]);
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
    } else if (event.key === "/" && !target.matches("input[type=search], input[type=text], select")) {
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

unpackProfile(byId("data").textContent ?? "").then((profile) => {
  const page = new Page(profile);
  byId("explorer").hidden = false;
  page.listen();
  page.show();
});
