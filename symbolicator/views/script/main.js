import { choiceOf, chosenFunction, formatState, parseState } from "./data/address.js";
import { decode } from "./data/model.js";
import { buildScene, findPage, SCENE_KEYS } from "./data/scene.js";
import { element, fill } from "./ui/dom.js";
import { Explorer } from "./ui/explorer.js";
import { describeFunction } from "./ui/function_panel.js";
import { describePage, Navigation } from "./ui/page.js";

/** Shows what the address says. Every action of the reader changes the address. */
class App {
  /**
   * @param {Model} model
   * @param {Element} parent
   */
  constructor(model, parent) {
    const { data } = model;
    this.model = model;
    this.state = parseState(location.hash);
    this.scene = buildScene(model, this.state, findPage(data.pages, this.state.page));
    /** @type {Go} */
    this.go = (change, replace = false) => {
      const state = { ...this.state, ...change };
      if (formatState(state) !== formatState(this.state)) {
        history[replace ? "replaceState" : "pushState"](null, "", formatState(state));
      }
      this.show(state);
      if (change.zoom && !replace) {
        this.revealGraph();
      }
    };
    this.explorer = new Explorer(this.scene, this.state, this.go);
    this.navigation = data.pages.length > 1 ? new Navigation(data, this.go) : null;
    this.above = element("div", "above");
    this.below = element("div", "below");
    this.main = element("main", "", this.above, this.explorer.element, this.below);
    this.panel = Object.assign(element("aside", "panel"), { tabIndex: -1 });
    /** @type {Element | null} Where the focus returns to from the panel. */
    this.opener = null;
    parent.append(element("div", `app ${data.report ? "" : "picture"}`,
      this.navigation && this.navigation.element, this.main, this.panel));
    this.showScene();
    this.showFunction();
    this.explorer.update(this.scene, this.state);
    if (this.state.zoom) {
      this.revealGraph();
    }
    window.addEventListener("hashchange", () => this.show(parseState(location.hash)));
    window.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {State} state */
  show(state) {
    const last = this.state;
    this.state = state;
    const isNewScene = SCENE_KEYS.some((key) => state[key] !== last[key]);
    if (isNewScene) {
      this.scene = buildScene(this.model, state, findPage(this.model.data.pages, state.page));
      this.showScene();
    }
    if (isNewScene || state.function !== last.function || state.in !== last.in) {
      this.showFunction();
      this.followFocus(!isNewScene || state.page !== last.page);
    }
    this.explorer.update(this.scene, state);
    if (state.page !== last.page) {
      this.main.scrollTop = 0;
    }
  }

  showScene() {
    const { title, report } = this.model.data;
    const { above, below } = report
      ? describePage(this.scene, this.state, report, this.go)
      : { above: this.pictureHeading(), below: [] };
    fill(this.above, above);
    fill(this.below, below);
    if (this.navigation) {
      this.navigation.update(this.scene);
      document.title = this.scene.page ? `${this.scene.page.name} · ${title}` : title;
    }
  }

  pictureHeading() {
    const { title, comparison } = this.model.data;
    return [element("h1", "", title), comparison && element("p", "verdict", comparison.verdict)];
  }

  showFunction() {
    const fn = chosenFunction(this.model, this.state);
    if (!this.panel.contains(document.activeElement)) {
      this.opener = document.activeElement;
    }
    this.panel.hidden = !fn;
    fill(this.panel, fn ? describeFunction(this.scene, fn, this.go) : []);
  }

  /**
   * The keyboard goes into the panel with a choice that was made outside the graph, and back again.
   * @param {boolean} isChoice
   */
  followFocus(isChoice) {
    const { opener, panel } = this;
    if (!isChoice || this.explorer.element.contains(document.activeElement)) {
      return;
    }
    if (!panel.hidden) {
      panel.focus();
    } else if (opener instanceof HTMLElement) {
      opener.focus({ preventScroll: true });
    }
  }

  revealGraph() {
    this.explorer.element.scrollIntoView({ block: "nearest" });
    this.explorer.graph.focus();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { query } = this.explorer;
    if (event.key === "Escape") {
      event.preventDefault();
      const clears = event.target === query && this.state.search;
      const closes = !clears && !this.panel.hidden;
      this.go(closes ? choiceOf(null) : this.state.search ? { search: "" } : { zoom: "" });
    } else if (event.key === "/" && event.target !== query) {
      event.preventDefault();
      query.focus();
      query.select();
    }
  }
}

/**
 * In an SVG file, the picture gives way to a page that fills the window.
 * @param {Element} svg
 */
function replacePicture(svg) {
  svg.querySelectorAll(".frames, .heading, .subheading").forEach((part) => part.remove());
  const page = svg.appendChild(document.createElementNS(svg.namespaceURI, "foreignObject"));
  svg.removeAttribute("viewBox");
  for (const part of [svg, page]) {
    part.setAttribute("width", "100%");
    part.setAttribute("height", "100%");
  }
  return page;
}

const dataElement = /** @type {Element} */ (document.querySelector("script.data"));
new App(decode(JSON.parse(String(dataElement.textContent))),
  document.body || replacePicture(document.documentElement));
