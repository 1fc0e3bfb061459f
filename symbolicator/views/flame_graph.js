"use strict";

/**
 * @typedef {object} FlameNames What the graphs of one document share.
 * @property {string[]} name
 * @property {string[]} brief For each name, a form for narrow frames; or empty.
 * @property {number[]} library For each name, an index into `libraries`.
 * @property {string[]} libraries
 *
 * @typedef {object} FlameData A call tree as columns, depth first.
 * @property {string} unit
 * @property {number} omitted How many narrow frames are left out.
 * @property {number[]} depth
 * @property {number[]} name
 * @property {number[]} style An index into `styles`, which are CSS classes.
 * @property {string[]} styles
 * @property {number[]} total
 * @property {number[]} self
 * @property {number[]} [totalBefore] Only in a comparison.
 * @property {number[]} [selfBefore]
 */

// In pixels, as in flame_graph.cpp, which draws an SVG file's first view.
const MARGIN = 16;
const ROW_HEIGHT = 18;
const CHARACTER_WIDTH = 6.7;
const NARROWEST_FRAME = 0.5;
const MOST_ROWS = 600;
const TOOLBAR_HEIGHT = 40;
const TOOLTIP_ROOM = 40;

/** A colour, the start of the CSS classes that it stands for, and what it means. */
const LEGEND = [
  ["native1", "native", "native"],
  ["script0", "script", "JavaScript"],
  ["label0", "label", "label"],
  ["address", "address", "no symbol"],
  ["slower2", "slower", "slower"],
  ["faster2", "faster", "faster"],
];

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function addSvg(parent, tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) {
    element.setAttribute(key, String(value));
  }
  return parent.appendChild(element);
}

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {string} className
 */
function addHtml(parent, tag, className, text = "") {
  const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
  element.className = className;
  element.textContent = text;
  return parent.appendChild(element);
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
function descendant(parent, selector) {
  return /** @type {Element} */ (parent.querySelector(selector));
}

/** @param {number} value */
function formatAmount(value) {
  const size = Math.abs(value);
  return value.toLocaleString("en", { maximumFractionDigits: size >= 100 ? 0 : size >= 1 ? 1 : 2 });
}

/**
 * @param {string} text
 * @param {number} most
 */
function shorten(text, most) {
  const characters = Array.from(text.slice(0, 2 * most + 1));
  return characters.length <= most ? text : characters.slice(0, most - 1).join("") + "…";
}

/**
 * Names hold brackets and stars, so the text counts as it stands, and as a regular expression.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcherFor(query) {
  const literal = query.toLowerCase();
  let pattern = /$^./;
  try {
    pattern = new RegExp(query, "i");
  } catch (error) {
    // It is only text, then.
  }
  return (name) => query !== "" && (name.toLowerCase().includes(literal) || pattern.test(name));
}

/** Draws a call tree with its callers on top, and lets the reader zoom and search. */
class FlameGraph {
  /**
   * @param {Element} svg
   * @param {FlameData} data
   * @param {FlameNames} names
   * @param {number} top Where the toolbar goes.
   */
  constructor(svg, data, names, top) {
    this.svg = svg;
    this.data = data;
    this.names = names;
    this.framesTop = top + TOOLBAR_HEIGHT;
    this.frames = descendant(svg, ".frames");
    this.frames.setAttribute("transform", `translate(0 ${this.framesTop})`);
    this.widths = data.total;
    this.zoomed = 0;
    this.matches = names.name.map(() => false);
    this.parents = new Int32Array(data.depth.length);
    const path = [-1];
    data.depth.forEach((depth, node) => {
      this.parents[node] = path[depth];
      path[depth + 1] = node;
    });

    const strip = addSvg(svg, "foreignObject", { y: top, width: "100%", height: TOOLBAR_HEIGHT });
    const toolbar = addHtml(strip, "div", "toolbar");
    // The toolbar stays in sight while the reader scrolls down a deep stack.
    const scroller = svg.parentElement;
    (scroller || window).addEventListener("scroll", () => {
      const scrolled = scroller ? scroller.scrollTop : window.scrollY;
      strip.setAttribute("y", String(Math.max(top, scrolled)));
    });
    this.query = /** @type {HTMLInputElement} */ (addHtml(toolbar, "input", "search"));
    this.query.type = "search";
    this.query.placeholder = "Search names";
    this.query.setAttribute("aria-label", this.query.placeholder);
    this.query.addEventListener("input", () => this.search());
    this.reset = addHtml(toolbar, "button", "reset", "Reset zoom");
    this.reset.addEventListener("click", () => this.zoom(0));
    if (data.totalBefore) {
      this.addSideSwitch(toolbar, data.totalBefore);
    }
    this.status = addHtml(toolbar, "span", "status");
    for (const [swatch, family, words] of LEGEND) {
      if (data.styles.some((style) => style.startsWith(family))) {
        addHtml(toolbar, "span", "key", words).style.setProperty("--swatch", `var(--${swatch})`);
      }
    }
    const overlay = { class: "overlay", width: "100%", height: "100%" };
    this.tooltip = addHtml(addSvg(svg, "foreignObject", overlay), "div", "tooltip");
    this.tooltip.hidden = true;
    this.listen();
    this.draw();
  }

  /**
   * What has vanished has no width after.
   * @param {Element} toolbar
   * @param {number[]} before
   */
  addSideSwitch(toolbar, before) {
    const button = addHtml(toolbar, "button", "side", "Widths: after");
    button.addEventListener("click", () => {
      this.widths = this.widths === before ? this.data.total : before;
      button.textContent = this.widths === before ? "Widths: before" : "Widths: after";
      this.zoom(this.widths[this.zoomed] > 0 ? this.zoomed : 0);
    });
  }

  listen() {
    /** @param {Event} event */
    const nodeOf = (event) => {
      const frame = /** @type {Element} */ (event.target).closest(".frame");
      return Number(frame && frame.getAttribute("data-node"));
    };
    this.frames.addEventListener("click", (event) => this.zoom(nodeOf(event)));
    this.frames.addEventListener("mousemove", (event) =>
      this.showTooltip(nodeOf(event), /** @type {MouseEvent} */ (event)));
    this.frames.addEventListener("mouseleave", () => (this.tooltip.hidden = true));
    window.addEventListener("resize", () => this.draw());
    window.addEventListener("keydown", (event) => {
      if (this.svg.getBoundingClientRect().width === 0) {
        return;
      }
      if (event.key === "Escape") {
        this.query.value = "";
        this.zoomed = 0;
        this.search();
      } else if (event.key === "/" && event.target !== this.query) {
        event.preventDefault();
        this.query.focus();
      }
    });
  }

  /** @param {number} node */
  zoom(node) {
    this.zoomed = node;
    this.tooltip.hidden = true;
    this.draw();
  }

  search() {
    this.matches = this.names.name.map(matcherFor(this.query.value));
    this.draw();
  }

  draw() {
    const { depth, name } = this.data;
    const fullWidth = this.svg.getBoundingClientRect().width - 2 * MARGIN;
    if (fullWidth <= 0) {
      return;
    }
    const firstRow = Math.max(0, depth[this.zoomed] - MOST_ROWS / 2);

    this.frames.replaceChildren();
    let rows = 0;
    /** @type {(node: number, left: number, width: number, marks: string) => void} */
    const place = (node, left, width, marks) => {
      const row = depth[node] - firstRow;
      if (width >= NARROWEST_FRAME && row >= 0 && row < MOST_ROWS) {
        this.drawFrame(node, left, row * ROW_HEIGHT, width, marks);
        rows = Math.max(rows, row + 1);
      }
    };
    for (let node = this.parents[this.zoomed]; node >= 0; node = this.parents[node]) {
      place(node, MARGIN, fullWidth, "caller");
    }
    const whole = this.widths[this.zoomed];
    const nextLeft = /** @type {number[]} */ ([]);
    nextLeft[depth[this.zoomed]] = MARGIN;
    let matched = 0;
    let matchDepth = Infinity;
    let node = this.zoomed;
    do {
      const width = (this.widths[node] / whole) * fullWidth;
      const left = nextLeft[depth[node]];
      nextLeft[depth[node]] = left + width;
      nextLeft[depth[node] + 1] = left;
      // A match within a match is the same time again.
      if (depth[node] <= matchDepth) {
        matchDepth = this.matches[name[node]] ? depth[node] : Infinity;
        matched += this.matches[name[node]] ? this.widths[node] : 0;
      }
      place(node, left, width, "");
    } while (depth[++node] > depth[this.zoomed]);
    this.svg.setAttribute("height", String(this.framesTop + rows * ROW_HEIGHT + TOOLTIP_ROOM));
    this.reset.toggleAttribute("disabled", this.zoomed === 0);
    this.status.textContent = this.describe(matched, whole);
  }

  /**
   * @param {number} node
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {string} marks
   */
  drawFrame(node, x, y, width, marks) {
    const { name, style, styles } = this.data;
    const classes = ["frame", styles[style[node]], marks, this.matches[name[node]] ? "match" : ""];
    const frame = addSvg(this.frames, "g", { class: classes.join(" "), "data-node": node });
    const gap = width > 2 ? 1 : 0;
    addSvg(frame, "rect", { x, y, width: width - gap, height: ROW_HEIGHT - 1, rx: 2 });
    const room = Math.floor((width - 8) / CHARACTER_WIDTH);
    if (room >= 3) {
      const label = addSvg(frame, "text", { x: x + 4, y: y + 12.5 });
      const whole = this.names.name[name[node]];
      const brief = whole.length > room && this.names.brief[name[node]];
      label.textContent = shorten(brief || whole, room);
    }
  }

  /**
   * @param {number} matched
   * @param {number} whole
   */
  describe(matched, whole) {
    const { omitted, unit } = this.data;
    if (this.query.value === "") {
      const hint = whole > 0 ? "Click a frame to zoom." : "There are no samples.";
      return omitted > 0 ? `${formatAmount(omitted)} tiny frames are left out.` : hint;
    }
    const share = ((100 * matched) / whole).toFixed(1);
    const amount = `${omitted > 0 ? "at least " : ""}${formatAmount(matched)} ${unit}`;
    return matched > 0 ? `Matched ${amount}, ${share}% of this view` : "No match in this view";
  }

  /**
   * @param {number} node
   * @param {MouseEvent} event
   */
  showTooltip(node, event) {
    const { data, names, tooltip } = this;
    /** @type {(title: string, after: number[], before?: number[]) => string} */
    const line = (title, after, before) => {
      const amount = `${formatAmount(after[node])} ${data.unit}`;
      if (!before) {
        return `${title} ${amount} (${((100 * after[node]) / data.total[0]).toFixed(1)}%)`;
      }
      const change = after[node] - before[node];
      const signed = (change > 0 ? "+" : "") + formatAmount(change);
      return `${title} ${formatAmount(before[node])} → ${amount} (${signed})`;
    };
    tooltip.replaceChildren();
    addHtml(tooltip, "div", "function", shorten(names.name[data.name[node]], 500));
    addHtml(tooltip, "div", "library", names.libraries[names.library[data.name[node]]]);
    const total = line("Total", data.total, data.totalBefore);
    addHtml(tooltip, "div", "amounts", `${total} · ${line("Self", data.self, data.selfBefore)}`);
    tooltip.hidden = false;
    const bounds = this.svg.getBoundingClientRect();
    const left = Math.min(event.clientX - bounds.left + 12, bounds.width - tooltip.offsetWidth - 4);
    const top = Math.min(event.clientY - bounds.top + 16, bounds.height - tooltip.offsetHeight - 4);
    tooltip.style.left = `${Math.max(0, left)}px`;
    tooltip.style.top = `${Math.max(0, top)}px`;
  }
}

/**
 * @param {Element} holder Has the graph's data.
 * @param {Element} svg
 * @param {number} top
 */
function showFlameGraph(holder, svg, top) {
  const data = JSON.parse(String(descendant(holder, ".flame-data").textContent));
  const names = JSON.parse(String(descendant(document, ".flame-names").textContent));
  return new FlameGraph(svg, data, names, top);
}

if (document.documentElement.matches("svg.flame")) {
  const svg = document.documentElement;
  svg.removeAttribute("viewBox");
  svg.setAttribute("width", "100%");
  showFlameGraph(svg, svg, 60);
}
