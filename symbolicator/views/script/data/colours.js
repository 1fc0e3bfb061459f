import { hashText } from "./format.js";

/**
 * Whether a frame has a fair part in a significant change of its function. Where nothing could be
 * tested, any visible change counts.
 * @param {Scene} scene
 * @param {Fn} fn
 * @param {number} change
 */
export function isRealChange(scene, fn, change) {
  if (!scene.realChanges) {
    return Math.abs(change) > 0.002 * scene.nodes[0].totalBefore;
  }
  return change / (scene.realChanges.get(fn.id) || Infinity) >= 0.1;
}

/** @type {(node: CallNode) => number} */
const changeOf = (node) => node.total - node.totalBefore;

/**
 * The frames with a real change, and the callers and callees whose change is much the same one.
 * @param {Scene} scene
 */
function realFrames(scene) {
  const { drawn, realChanges } = scene;
  /** @type {Map<CallNode, number>} Each with the real change that it carries. */
  const carried = new Map();
  /** @type {(from: CallNode | null, to: CallNode | null) => void} */
  const spread = (from, to) => {
    const change = from && carried.get(from);
    if (change && to && !carried.has(to) && Math.abs(changeOf(to) / change - 1) <= 0.2) {
      carried.set(to, change);
    }
  };
  // Code without names is all over a graph, so its sum says little of any one frame.
  const { comparison } = scene.model.data;
  const causes = new Set(comparison ? comparison.causes.map((cause) => cause.fn) : []);
  drawn.filter(({ fn }) => !realChanges || fn.kind !== "address" || causes.has(fn.id))
    .filter((node) => isRealChange(scene, node.fn, changeOf(node)))
    .forEach((node) => carried.set(node, changeOf(node)));
  if (realChanges) {
    drawn.slice().reverse().forEach((node) => spread(node, node.parent));
    drawn.forEach((node) => spread(node.parent, node));
  }
  return carried;
}

/**
 * @param {Scene} scene
 * @returns {(node: CallNode) => string} The CSS class of a frame.
 */
export function painterFor(scene) {
  if (scene.filter.baseline < 0) {
    return ({ fn }) => (fn.kind === "group" || fn.kind === "address"
      ? fn.kind
      : fn.kind + (hashText(fn.name.slice(0, 64)) >>> 30));
  }
  const largest = scene.drawn.reduce((most, node) => Math.max(most, Math.abs(changeOf(node))), 0);
  const real = realFrames(scene);
  return (node) => {
    const change = changeOf(node);
    const shade = [0.12, 0.3, 0.6].filter((step) => Math.abs(change) > step * largest).length;
    const family = change > 0 ? "slower" : "faster";
    return real.has(node) ? family + shade : "same";
  };
}
