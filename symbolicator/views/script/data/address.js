import { hashText } from "./format.js";

/** @type {(keyof State)[]} */
const STATE_KEYS = [
  "page", "metric", "thread", "idle", "inlined", "scripts", "inverted", "order", "widths", "zoom",
  "function", "in", "search", "pattern",
];

/** @param {string} fragment */
export function parseState(fragment) {
  const values = new URLSearchParams(fragment.replace(/^#/, ""));
  return /** @type {State} */ (
    Object.fromEntries(STATE_KEYS.map((key) => [key, values.get(key) || ""])));
}

/** @param {Partial<State>} state */
export function formatState(state) {
  const given = STATE_KEYS.filter((key) => state[key]);
  return `#${new URLSearchParams(given.map((key) => [key, String(state[key])]))}`;
}

/** @type {(fn: Fn) => string} */
const fullHome = (fn) => (fn.line > 0 ? `${fn.home}:${fn.line}` : fn.home);

/** @type {(fn: Fn | null) => Partial<State>} */
export const choiceOf = (fn) => ({ function: fn ? fn.name : "", in: fn ? fullHome(fn) : "" });

/**
 * @param {Model} model
 * @param {State} state
 */
export function chosenFunction(model, state) {
  const named = state.function === "" ? [] :
    model.functions.filter((fn) => fn.kind !== "group" && fn.name === state.function);
  return named.find((fn) => fullHome(fn) === state.in) || (!state.in && named[0]) || null;
}

/** @type {(fn: Fn, callers: number) => number} */
const hashCall = (fn, callers) => hashText(`${fn.name}\n${fullHome(fn)}\n`, callers);

/** @type {(fn: Fn) => string} */
export const zoomName = (fn) => fn.brief.slice(0, 80).replace(/[\ud800-\udbff]$/, "");

/**
 * Names a frame by its function and a hash of its path, so that the address stays short, and holds
 * in a later report.
 * @param {CallNode} node
 */
export function zoomOf(node) {
  const path = [];
  for (let step = node; step.parent; step = step.parent) {
    path.push(step.fn);
  }
  const hash = path.reduceRight((callers, fn) => hashCall(fn, callers), 0);
  return node.parent ? `${zoomName(node.fn)}~${hash.toString(36)}` : "";
}

/**
 * The frame of that path. Failing that, the frame of that function that is heaviest or, in a
 * comparison, rose most. Failing that, the root.
 * @param {CallNode[]} nodes
 * @param {string} zoom
 * @param {Fn | null} preferred Among functions of one name.
 */
export function zoomedNode(nodes, zoom, preferred) {
  const mark = zoom.lastIndexOf("~");
  const name = mark < 0 ? zoom : zoom.slice(0, mark);
  const named = zoom === "" ? [] : nodes.filter((node) => zoomName(node.fn) === name);
  if (named.length === 0) {
    return nodes[0];
  }
  const hashes = new Uint32Array(nodes.length);
  for (const node of nodes) {
    hashes[node.id] = node.parent ? hashCall(node.fn, hashes[node.parent.id]) : 0;
  }
  const own = named.filter((node) => node.fn === preferred);
  return named.find((node) => hashes[node.id].toString(36) === zoom.slice(mark + 1)) ||
    (own.length > 0 ? own : named).reduce((best, node) =>
      (node.total - node.totalBefore > best.total - best.totalBefore ? node : best));
}
