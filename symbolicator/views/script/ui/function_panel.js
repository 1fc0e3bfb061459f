import { choiceOf, zoomName } from "../data/address.js";
import { isRealChange } from "../data/colours.js";
import { lineCosts, neighbours } from "../data/costs.js";
import { baseName, formatAmount, formatShare, formatSigned, homeOf } from "../data/format.js";
import { bar, button, element, section } from "./dom.js";
import { table } from "./table.js";
import { describeWeights } from "./tooltip.js";

/**
 * A function's name, which chooses it.
 * @param {Fn} fn
 * @param {Go} go
 * @param {Partial<State>} place
 */
export function functionButton(fn, go, place = {}) {
  return fn.kind === "group"
    ? element("span", "muted", fn.name)
    : button("plain function", fn.name.length > 60 ? fn.brief : fn.name,
      () => go({ ...place, ...choiceOf(fn) }), `${fn.name}\n${fn.home}`);
}

/**
 * A change, in colour only if it is more than noise.
 * @param {Scene} scene
 * @param {Fn} fn
 * @param {number} change
 */
export function changeText(scene, fn, change) {
  const isReal = scene.realChanges && isRealChange(scene, fn, change);
  return element("span", !isReal ? "muted" : change > 0 ? "bad" : "good", formatSigned(change));
}

/**
 * @param {Scene} scene
 * @param {Cost[]} calls
 * @param {Cost} own
 * @param {Go} go
 */
function callsTable(scene, calls, own, go) {
  /** @param {Cost} it */
  const change = (it) => it.total - it.totalBefore;
  calls.sort((a, b) => Math.abs(change(b)) - Math.abs(change(a)));
  return calls.length === 0 ? element("p", "muted", "None.") : table([
    { title: scene.unit, kind: "number",
      cell: (it) => bar(formatAmount(it.total), it.total / own.total) },
    scene.filter.baseline >= 0 &&
      { title: "Change", kind: "number", cell: (it) => changeText(scene, it.fn, change(it)) },
    { title: "Function", kind: "name", cell: (it) => functionButton(it.fn, go) },
  ], calls, 8);
}

/**
 * The sampled lines of one file with the text around them, or else the start of the function.
 * @param {string} file
 * @param {LineCost[]} lines The heaviest first.
 * @param {Record<number, string>} text
 * @param {(weight: number) => string} format
 */
function sourceListing(file, lines, text, format) {
  const costs = new Map(lines.map((it) => [it.frame.line, it]));
  const most = lines.reduce((largest, it) => Math.max(largest, it.total), 0);
  const numbers = Object.keys(text).map(Number).filter((number) => lines.some(({ frame }) =>
    (frame.line ? Math.abs(number - frame.line) <= 2
      : number >= frame.functionLine && number <= frame.functionLine + 15)));
  const beyondEnd = Array.from(costs.keys()).filter((number) => number > 0 && !(number in text));
  /** @type {(title: string, key: "self" | "total") => Column<number>} */
  const weightColumn = (title, key) => {
    /** @param {number} number */
    const weight = (number) => (costs.get(number) || { self: 0, total: 0 })[key];
    return { title, kind: "number", sortBy: weight,
      cell: (it) => (weight(it) > 0 ? bar(format(weight(it)), weight(it) / most) : "") };
  };
  const { line: hottest } = lines[0].frame;
  const caption = element("p", "muted", file + (hottest ? ` · most at line ${hottest}` : ""));
  return element("div", "", caption, table([
    weightColumn("Total", "total"),
    weightColumn("Self", "self"),
    { title: "Line", kind: "number muted", sortBy: (number) => number, cell: String },
    { title: "Source", kind: "name code", cell: (number) => text[number] || "" },
  ], [...numbers, ...beyondEnd], 200));
}

/**
 * @param {Scene} scene
 * @param {Fn} fn
 */
function linesSection(scene, fn) {
  const { model, filter } = scene;
  const { files, sources = {}, linesAfter } = model.data;
  const lines = linesAfter
    ? linesAfter.map(([frame, self, total]) => ({ frame: model.frames[frame], self, total }))
      .filter((line) => line.frame.fn === fn)
    : lineCosts(model, scene.pages.map((page) => page.stacks), filter, fn);
  lines.sort((a, b) => b.total - a.total);
  const whole = lines.reduce((sum, it) => sum + it.total, 0);
  /** @param {number} weight */
  const format = (weight) => (linesAfter ? formatShare(weight, whole) : formatAmount(weight));
  const placed = lines.filter(({ frame }) => frame.address || frame.line || frame.functionLine);
  const listed = placed.filter(({ frame }) => !sources[frame.file]);
  const withText = new Set(placed.map(({ frame }) => frame.file).filter((file) => sources[file]));
  /** @param {Frame} frame */
  const placeOf = (frame) => frame.address || (frame.line
    ? `${baseName(files[frame.file])}:${frame.line}`
    : `${baseName(files[frame.file])}, from line ${frame.functionLine}`);
  return section(
    linesAfter ? "Lines, in all runs after" : fn.kind === "address" ? "Addresses" : "Lines",
    placed.length === 0 && element("p", "muted", "The profile and its symbols give none."),
    ...Array.from(withText, (file) => sourceListing(files[file],
      placed.filter((it) => it.frame.file === file), sources[file], format)),
    listed.length > 0 && table([
      { title: "Total", kind: "number", sortBy: (it) => it.total,
        cell: (it) => bar(format(it.total), it.total / lines[0].total) },
      { title: "Self", kind: "number", sortBy: (it) => it.self, cell: (it) => format(it.self) },
      { title: "Place", kind: "name", sortBy: (it) => it.frame.line,
        cell: ({ frame }) => Object.assign(element("span", "", placeOf(frame)),
          { title: files[frame.file] || "" }) },
    ], listed, 8));
}

/**
 * What the panel says of a function: its callers, callees and lines, over all its frames.
 * @param {Scene} scene
 * @param {Fn} fn
 * @param {Go} go
 */
export function describeFunction(scene, fn, go) {
  const { own, callers, callees } = neighbours(scene.nodes, fn);
  const where = scene.page ? "" : " · over all pages";
  return [
    element("header", "",
      element("div", "", element("h2", "function", fn.name.slice(0, 400)),
        element("span", "muted",
          [homeOf(fn), describeWeights(scene, own) + where].filter(Boolean).join(" · "))),
      button("locate", "Show in graph", () => go({ zoom: `${zoomName(fn)}~` })),
      button("close", "Close", () => go(choiceOf(null)))),
    element("div", "columns", section("Callers", callsTable(scene, callers, own, go)),
      section("Callees", callsTable(scene, callees, own, go)), linesSection(scene, fn)),
  ];
}
