import { formatAmount, formatCount, formatShare, formatSigned } from "../data/format.js";
import { element, fill } from "./dom.js";

/**
 * "Total 401 samples (10.0%) · Self …", or the same for a change.
 * @param {Scene} scene
 * @param {Weights} weights
 */
export function describeWeights(scene, weights) {
  /** @type {(title: string, after: number, before: number) => string} */
  const describe = (title, after, before) => (scene.filter.baseline < 0
    ? `${title} ${formatAmount(after)} ${scene.unit} (${formatShare(after, scene.nodes[0].total)})`
    : `${title} ${formatAmount(before)} → ${formatAmount(after)} ${scene.unit} ` +
      `(${formatSigned(after - before)})`);
  return `${describe("Total", weights.total, weights.totalBefore)} · ` +
    describe("Self", weights.self, weights.selfBefore);
}

/**
 * Puts the tooltip beside a point, on the side where all of it shows.
 * @param {HTMLElement} tooltip
 * @param {Scene} scene
 * @param {Box} box
 * @param {number} x
 * @param {number} y
 */
export function showTooltip(tooltip, scene, { node, narrow }, x, y) {
  fill(tooltip, [
    narrow && element("div", "", `The widest of ${formatCount(narrow.length, "narrow frame")}:`),
    element("div", "function", node.fn.name.slice(0, 500)),
    element("div", "", node.fn.home.slice(0, 200)),
    element("div", "", describeWeights(scene, node)),
  ]);
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const top = y + 16 + height < window.innerHeight ? y + 16 : y - 12 - height;
  tooltip.style.left = `${Math.max(0, Math.min(x + 12, window.innerWidth - width - 20))}px`;
  tooltip.style.top = `${Math.max(0, top)}px`;
}
