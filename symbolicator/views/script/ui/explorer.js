import { choiceOf, chosenFunction, zoomedNode, zoomOf } from "../data/address.js";
import { painterFor } from "../data/colours.js";
import { formatAmount, formatShare } from "../data/format.js";
import { zoomToRead } from "../data/layout.js";
import { findMatches, matcherFor } from "../data/search.js";
import { button, element, fill } from "./dom.js";
import { Graph } from "./graph.js";
import { Switches } from "./switches.js";
import { showTooltip } from "./tooltip.js";

const KEYS_HINT = "Arrows move, Enter zooms, Space chooses, / searches, Esc goes back.";

/** @param {Scene} scene */
function legendOf(scene) {
  const keys = scene.filter.baseline >= 0
    ? [["slower2", "slower"], ["faster2", "faster"],
      ["same", scene.realChanges ? "within noise" : "unchanged"]]
    : [["native1", "native"], ["script0", "script"], ["label0", "label"], ["address", "no name"]]
      .filter(([style]) => scene.model.functions.some((fn) => style.startsWith(fn.kind)));
  return keys.map(([style, words]) => element("span", "key", element("i", style), words));
}

/** The flame graph with its switches, its search and its tooltip. */
export class Explorer {
  /**
   * @param {Scene} scene
   * @param {State} state
   * @param {Go} go
   */
  constructor(scene, state, go) {
    this.scene = scene;
    this.state = state;
    this.go = go;
    /** @type {CallNode | null} Null until the graph is drawn. */
    this.zoomed = null;
    /** @type {CallNode[]} */
    this.matches = [];
    this.matchAt = -1;
    /** @param {CallNode} node */
    this.widthOf = (node) => (this.state.widths === "before" ? node.totalBefore : node.total);
    this.tooltip = Object.assign(element("div", "tooltip"), { hidden: true });
    /** @param {CallNode} node */
    const choice = (node) => choiceOf(node.fn.kind === "group" ? null : node.fn);
    this.graph = new Graph({
      open: (node) => go({ zoom: zoomOf(node), ...choice(node) }),
      choose: (node) => go(choice(node)),
      point: (box, x, y) =>
        (box ? showTooltip(this.tooltip, this.scene, box, x, y) : (this.tooltip.hidden = true)),
    });
    this.switches = new Switches(go);
    this.query = Object.assign(element("input", "search"),
      { type: "search", placeholder: "Search functions", title: "Search functions" });
    this.pattern = button("pattern", ".*", () => go({ pattern: this.state.pattern ? "" : "yes" }),
      "Search for a regular expression");
    this.previous = button("previous", "↑", () => this.step(-1), "Previous match (Shift+Enter)");
    this.next = button("next", "↓", () => this.step(1), "Next match (Enter)");
    this.reset = button("reset", "Reset zoom", () => go({ zoom: "" }));
    this.status = element("span", "status");
    this.status.setAttribute("role", "status");
    this.footer = element("div", "toolbar footer");
    this.element = element("div", "explorer", this.switches.element,
      element("div", "toolbar", this.query, this.pattern, this.previous, this.next, this.reset,
        this.status),
      this.graph.element, this.footer, this.tooltip);
    this.listen();
  }

  listen() {
    this.query.addEventListener("input", () => {
      this.go({ search: this.query.value }, true);
      const widest = this.matches.length > 0 && this.graph.boxOf(this.matches[0]);
      return widest && this.reveal(widest);
    });
    this.query.addEventListener("keydown",
      (event) => event.key === "Enter" && this.step(event.shiftKey ? -1 : 1));
    window.addEventListener("resize", () => {
      if (this.zoomed && this.graph.sheet.clientWidth !== this.graph.width) {
        this.graph.draw(this.zoomed, this.widthOf, painterFor(this.scene));
      }
    });
  }

  /**
   * @param {Scene} scene
   * @param {State} state
   */
  update(scene, state) {
    const last = this.state;
    const isNew = !this.zoomed || scene !== this.scene || state.widths !== last.widths;
    this.scene = scene;
    this.state = state;
    if (isNew) {
      this.switches.update(scene, state);
      fill(this.footer, [...legendOf(scene), element("span", "hint", KEYS_HINT),
        ...scene.caveats.map((words) => element("span", "caveat", words))]);
    }
    if (isNew || state.search !== last.search || state.pattern !== last.pattern) {
      this.matchAt = -1;
    }
    const chosen = chosenFunction(scene.model, state);
    if (isNew || state.zoom !== last.zoom) {
      const wanted = zoomedNode(scene.drawn, state.zoom, chosen);
      this.zoomed = this.widthOf(wanted) > 0 ? wanted : scene.drawn[0];
      this.graph.draw(this.zoomed, this.widthOf, painterFor(scene));
      this.reset.disabled = !this.zoomed.parent;
      this.tooltip.hidden = true;
    }
    this.search(chosen);
  }

  /** @param {Fn | null} chosen */
  search(chosen) {
    const { scene, state } = this;
    const matcher = matcherFor(state.search, state.pattern !== "");
    const found = findMatches(scene.model, scene.drawn, matcher || (() => false), this.widthOf);
    const current = (this.matches = found.outermost)[this.matchAt];
    this.graph.setMarks(found.marks,
      (box) => !box.narrow && (current ? box.node === current : box.node.fn === chosen));
    if (this.query.value !== state.search) {
      this.query.value = state.search;
    }
    this.pattern.setAttribute("aria-pressed", String(state.pattern !== ""));
    this.previous.disabled = this.next.disabled = this.matches.length === 0;
    this.status.textContent = matcher ? this.describe(found.weight) : "Not a regular expression";
  }

  /** @param {number} matched */
  describe(matched) {
    const { scene, matches } = this;
    const whole = this.widthOf(scene.drawn[0]);
    if (this.state.search === "") {
      const perRun = scene.pages.some((page) => page.runs && page.runs > 1) ||
        scene.filter.baseline >= 0;
      const hidden = !scene.filter.withIdle && scene.idle > 0
        ? `, and ${formatAmount(scene.idle)} idle that are hidden` : "";
      return `${formatAmount(whole)} ${scene.unit}${perRun ? " per run" : ""}${hidden}`;
    }
    const count = `${formatAmount(matches.length)} ${matches.length === 1 ? "match" : "matches"}`;
    return matches.length === 0 ? "No match" :
      `${formatAmount(matched)} ${scene.unit}, ${formatShare(matched, whole)} · ` +
      (this.matchAt < 0 ? count : `${formatAmount(this.matchAt + 1)} of ${count}`);
  }

  /**
   * Goes to another match, the heaviest first, and zooms as far as it takes to read it.
   * @param {number} direction
   */
  step(direction) {
    const count = this.matches.length;
    if (count > 0) {
      this.matchAt = (Math.max(this.matchAt, direction < 0 ? 0 : -1) + direction + count) % count;
      const match = this.matches[this.matchAt];
      this.go({ zoom: zoomOf(zoomToRead(match, this.widthOf)) }, true);
      const box = this.graph.boxOf(match);
      return box && this.reveal(box);
    }
  }

  /** @param {Box} box */
  reveal(box) {
    this.element.scrollIntoView({ block: "nearest" });
    this.graph.moveTo(box, false);
  }
}
