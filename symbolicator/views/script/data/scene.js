import { invert, TreeBuilder } from "./call_tree.js";
import { formatCount } from "./format.js";
import { weigh } from "./model.js";

/** @type {(keyof State)[]} The parts of the state that a scene follows from. */
export const SCENE_KEYS = [
  "page", "metric", "thread", "idle", "inlined", "scripts", "inverted", "order",
];

/**
 * A part's number may differ in a later report, and a link should still find it.
 * @param {Page[]} pages
 * @param {string} name
 */
export function findPage(pages, name) {
  /** @param {string} text */
  const unnumbered = (text) => text.replace(/(^|: )\d+ /, "$1");
  return pages.length === 1 ? pages[0] : pages.find((page) => name && page.name === name) ||
    pages.find((page) => name && unnumbered(page.name) === unnumbered(name)) || null;
}

/**
 * @param {Data} data
 * @param {State} state
 * @returns {Filter}
 */
export function filterOf(data, state) {
  const metric = data.comparison
    ? 0
    : Math.max(0, data.metrics.findIndex((it) => it.name === state.metric));
  // Waiting swamps a count of samples, and hardly shows in anything else.
  const countsWaiting = ["samples", "time"].includes(data.metrics[metric].name);
  return {
    metric,
    baseline: data.comparison ? 1 : -1,
    thread: state.thread,
    withIdle: state.idle ? state.idle === "show" : !countsWaiting,
    withInlined: state.inlined !== "hide",
    scriptsOnly: state.scripts === "only",
  };
}

/** @param {Page[]} pages */
function realChangesOf(pages) {
  /** @type {Map<number, number>} */
  const changes = new Map();
  for (const [fn, change] of pages.flatMap((page) => page.realChanges || [])) {
    if (Math.abs(change) > Math.abs(changes.get(fn) || 0)) {
      changes.set(fn, change);
    }
  }
  return pages.some((page) => page.isTested) ? changes : null;
}

/**
 * @param {Model} model
 * @param {State} state
 * @param {Page | null} page Null for the sum of all.
 * @returns {Scene}
 */
export function buildScene(model, state, page) {
  const { data } = model;
  const pages = page ? [page] : data.pages;
  const filter = filterOf(data, state);
  const builder = new TreeBuilder(model, model.frames[pages[0].stacks.frame[0]].fn);
  /** @type {Map<string, number>} */
  const threads = new Map();
  let idle = 0;
  let hasNegatives = false;
  for (const { stacks } of pages) {
    const weights = weigh(model, stacks, filter);
    builder.add(stacks, filter, weights);
    weights.threads.forEach((weight, name) => threads.set(name, (threads.get(name) || 0) + weight));
    idle += weights.idle;
    hasNegatives = hasNegatives || weights.hasNegatives;
  }
  const byName = state.order === "name";
  const nodes = builder.finish(byName);
  const inverted = state.inverted ? invert(model, nodes, byName) : { nodes, cutAt: 0 };
  const omitted = pages.reduce((sum, it) => sum + it.stacks.omitted, 0);
  const lacking = pages.filter((it) => it.runs !== 0 && !it.stacks.self[filter.metric]).length;
  const realChanges = realChangesOf(pages);
  const caveats = [
    omitted > 0 && `${formatCount(omitted, "frame")} count only as "(narrow frames)".`,
    inverted.cutAt > 0 && `Callers are shown to ${inverted.cutAt} levels.`,
    hasNegatives && "Negative weights are left out.",
    lacking > 0 && `This metric is missing from ${formatCount(lacking, "page")}.`,
    data.comparison && !realChanges && "Without repeats, a coloured change may be noise.",
  ].filter(Boolean).map(String);
  const { unit } = data.metrics[filter.metric];
  return {
    model, page, pages, filter, unit, nodes, drawn: inverted.nodes, threads, idle, realChanges,
    caveats,
  };
}
