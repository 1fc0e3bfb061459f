import { formatCount } from "../data/format.js";
import { layOut } from "../data/layout.js";
import { element } from "./dom.js";

// In pixels.
const ROW_HEIGHT = 18;
const CHARACTER_WIDTH = 6.7;
const NARROWEST_FRAME = 3;
const NARROWEST_LABEL = 24;

/**
 * @typedef {object} GraphListener
 * @property {(node: CallNode) => void} open A frame was clicked.
 * @property {(node: CallNode) => void} choose
 * @property {(box: Box | null, x: number, y: number) => void} point
 */

/** Draws a call tree from its root down. Only the rows in sight have elements. */
export class Graph {
  /** @param {GraphListener} listener */
  constructor(listener) {
    this.listener = listener;
    this.sheet = element("div", "frames");
    const svg = "http://www.w3.org/2000/svg";
    this.overlay = document.createElementNS(svg, "svg");
    /** One shape marks all matches without a label: restyling thousands of frames is too slow. */
    this.smallMatches = this.overlay.appendChild(document.createElementNS(svg, "path"));
    this.element = element("div", "graph", this.sheet);
    this.element.tabIndex = -1;
    this.sheet.setAttribute("role", "tree");
    this.sheet.setAttribute("aria-label", "Flame graph");
    /** @type {Box[][]} */
    this.rows = [];
    /** @type {Map<number, HTMLElement>} */
    this.rowElements = new Map();
    /** @type {Map<Box, HTMLElement>} */
    this.frameElements = new Map();
    /** @type {WeakMap<EventTarget, Box>} */
    this.boxes = new WeakMap();
    /** @type {WeakSet<HTMLElement>} */
    this.chosen = new WeakSet();
    /** @type {Box | null} The one frame that the Tab key reaches. */
    this.cursor = null;
    this.zoomedDepth = 0;
    this.width = 0;
    /** @type {(node: CallNode) => string} */
    this.paint = () => "";
    /** @type {(box: Box) => boolean} */
    this.isMatch = () => false;
    /** @type {(box: Box) => boolean} */
    this.isChosen = () => false;
    this.listen();
  }

  listen() {
    /** @param {Event} event */
    const boxOf = (event) => (event.target && this.boxes.get(event.target)) || null;
    const { element: scroller, sheet, listener } = this;
    scroller.addEventListener("scroll", () => this.drawRowsInSight());
    sheet.addEventListener("click", (event) => {
      const box = boxOf(event);
      return box && listener.open(box.node);
    });
    sheet.addEventListener("mousemove", (it) => listener.point(boxOf(it), it.clientX, it.clientY));
    sheet.addEventListener("mouseleave", () => listener.point(null, 0, 0));
    sheet.addEventListener("focusout", () => listener.point(null, 0, 0));
    sheet.addEventListener("keydown", (event) => {
      const box = boxOf(event);
      if (box && !event.altKey && !event.ctrlKey && !event.metaKey && this.press(event.key, box)) {
        event.preventDefault();
      }
    });
  }

  /**
   * @param {string} key
   * @param {Box} box
   * @returns {boolean} Whether the key means anything here.
   */
  press(key, box) {
    const { node } = box;
    const row = this.rows[node.depth];
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => this.moveTo(row[row.indexOf(box) - 1] || box, true),
      ArrowRight: () => this.moveTo(row[row.indexOf(box) + 1] || box, true),
      ArrowUp: () => this.moveTo(this.boxOf(node.parent || node) || box, true),
      ArrowDown: () => this.moveTo(
        (this.rows[node.depth + 1] || []).find((it) => it.node.parent === node) || box, true),
      Home: () => this.moveTo(this.rows[0][0], true),
      Enter: () => this.listener.open(node),
      " ": () => this.listener.choose(node),
    };
    if (key in actions) {
      actions[key]();
    }
    return key in actions;
  }

  /** @param {CallNode} node */
  boxOf(node) {
    return (this.rows[node.depth] || []).find((box) => box.node === node);
  }

  /**
   * @param {CallNode} zoomed
   * @param {(node: CallNode) => number} widthOf
   * @param {(node: CallNode) => string} paint
   */
  draw(zoomed, widthOf, paint) {
    const hadFocus = this.sheet.contains(document.activeElement);
    this.width = this.sheet.clientWidth;
    this.rows = layOut(zoomed, widthOf, NARROWEST_FRAME / Math.max(this.width, 1));
    this.zoomedDepth = zoomed.depth;
    this.paint = paint;
    this.rowElements.clear();
    this.frameElements.clear();
    this.sheet.replaceChildren(this.overlay);
    this.sheet.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.element.scrollTop = (zoomed.depth - 3) * ROW_HEIGHT;
    this.cursor = this.rows[zoomed.depth][0];
    this.drawRowsInSight();
    if (hadFocus) {
      this.focus();
    }
  }

  /**
   * @param {(box: Box) => boolean} isMatch
   * @param {(box: Box) => boolean} isChosen
   */
  setMarks(isMatch, isChosen) {
    this.isMatch = isMatch;
    this.isChosen = isChosen;
    this.drawMarks();
  }

  drawMarks() {
    let shape = "";
    this.frameElements.forEach((frame, box) => {
      const room = box.width * this.width;
      if (room >= NARROWEST_LABEL) {
        frame.classList.toggle("match", this.isMatch(box));
      } else if (this.isMatch(box)) {
        const [left, width] = [box.left * this.width, Math.max(1, room - 1)].map(Math.round);
        shape += `M${left} ${box.node.depth * ROW_HEIGHT}h${width}v${ROW_HEIGHT - 1}h${-width}z`;
      }
      if (this.isChosen(box) !== this.chosen.has(frame)) {
        this.chosen[frame.classList.toggle("chosen") ? "add" : "delete"](frame);
      }
    });
    this.smallMatches.setAttribute("d", shape);
  }

  /**
   * Scrolls to a frame, and makes it the one that the keyboard is at.
   * @param {Box} box
   * @param {boolean} takeFocus
   */
  moveTo(box, takeFocus) {
    const { element: scroller } = this;
    const top = box.node.depth * ROW_HEIGHT;
    const lowest = top + 3 * ROW_HEIGHT - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), top - 2 * ROW_HEIGHT);
    const last = this.cursor && this.frameElements.get(this.cursor);
    if (last) {
      last.tabIndex = -1;
    }
    this.cursor = box;
    this.drawRowsInSight();
    const frame = /** @type {HTMLElement} */ (this.frameElements.get(box));
    frame.tabIndex = 0;
    if (takeFocus) {
      frame.focus();
      const { left, bottom } = frame.getBoundingClientRect();
      this.listener.point(box, left, bottom - ROW_HEIGHT / 2);
    }
  }

  focus() {
    const frame = this.cursor && this.frameElements.get(this.cursor);
    return frame && frame.focus({ preventScroll: true });
  }

  drawRowsInSight() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 4);
    const end = Math.min(this.rows.length, (scrollTop + clientHeight) / ROW_HEIGHT + 4);
    const wanted = new Set(this.cursor ? [this.cursor.node.depth] : []);
    for (let depth = first; depth < end; ++depth) {
      wanted.add(depth);
    }
    this.rowElements.forEach((row, depth) => {
      if (!wanted.delete(depth)) {
        row.remove();
        this.rowElements.delete(depth);
        this.rows[depth].forEach((box) => this.frameElements.delete(box));
      }
    });
    for (const depth of wanted) {
      const row = element("div", "row", ...this.rows[depth].map((box) => this.drawFrame(box)));
      row.style.top = `${depth * ROW_HEIGHT}px`;
      this.rowElements.set(depth, this.sheet.appendChild(row));
    }
    if (wanted.size > 0) {
      this.drawMarks();
    }
  }

  /** @param {Box} box */
  drawFrame(box) {
    const { fn, depth } = box.node;
    const room = box.width * this.width;
    const name = box.narrow ? formatCount(box.narrow.length, "narrow frame") : fn.name;
    const label = box.narrow || name.length * CHARACTER_WIDTH < room - 8 ? name : fn.brief;
    const colour = box.narrow ? "narrow" : this.paint(box.node);
    const classes = `frame ${colour}${depth < this.zoomedDepth ? " caller" : ""}`;
    const frame = element("div", classes, room >= NARROWEST_LABEL && label);
    frame.style.left = `${100 * box.left}%`;
    frame.style.width = `${100 * box.width}%`;
    frame.tabIndex = box === this.cursor ? 0 : -1;
    frame.setAttribute("role", "treeitem");
    frame.setAttribute("aria-level", String(depth + 1));
    frame.setAttribute("aria-label", name);
    this.boxes.set(frame, box);
    this.frameElements.set(box, frame);
    return frame;
  }
}
