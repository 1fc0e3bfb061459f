import { choiceOf, zoomName } from "../data/address.js";
import { functionCosts } from "../data/costs.js";
import { formatAmount, formatRatio, formatSigned, homeOf } from "../data/format.js";
import { buildScene } from "../data/scene.js";
import { element, link, section } from "./dom.js";
import { changeText, functionButton } from "./function_panel.js";
import { table } from "./table.js";

/** @param {Change} change */
export function toneOf(change) {
  return !change.isSignificant ? "muted" : change.after > change.before ? "bad" : "good";
}

/**
 * Each run as a dot, on a scale from zero: those before above those after.
 * @param {Change} change
 */
function dotPlot(change) {
  const most = [...change.runsBefore, ...change.runsAfter].reduce((a, b) => Math.max(a, b), 0);
  /** @type {(side: string, tone: string, values: number[]) => HTMLElement} */
  const strip = (side, tone, values) => {
    const line = element("span", `strip ${tone}`, ...values.map((value) => {
      const dot = Object.assign(element("i", "dot"), { title: formatAmount(value) });
      dot.style.left = `${100 * Math.max(0, value) / most || 0}%`;
      return dot;
    }));
    line.setAttribute("role", "img");
    line.setAttribute("aria-label", `${side}: ${values.map(formatAmount).join(", ")}`);
    return element("div", "", element("span", "side", side), line);
  };
  return element("div", "dots", strip("before", "muted", change.runsBefore),
    strip("after", toneOf(change), change.runsAfter),
    element("div", "scale", element("span", "", "0"), element("span", "", formatAmount(most))));
}

/**
 * @param {Scene} scene
 * @param {Cause} cause
 * @param {Go} go
 */
function causeCard({ model, unit }, cause, go) {
  const fn = model.functions[cause.fn];
  const { before, after } = cause.change;
  const named = cause.path.filter((name) => !name.startsWith("["));
  const place = { page: cause.page, inverted: "", widths: "", zoom: `${zoomName(fn)}~` };
  const below = cause.below.map(([name, change]) => `${name} ${formatSigned(change)}`).join(", ");
  const path = (named.length > 5 ? ["…", ...named.slice(-5)] : named).join(" › ");
  return element("li", "cause",
    element("div", "what",
      element("h3", "", link(fn.name.length > 60 ? fn.brief : fn.name,
        { ...place, ...choiceOf(fn) }, go)),
      element("div", "muted", [homeOf(fn), cause.caller && `called from ${cause.caller}`,
        model.data.pages.length > 1 && `on ${cause.page}`].filter(Boolean).join(" · ")),
      Object.assign(element("div", "path", path), { title: cause.path.join("\n") }),
      below && Object.assign(element("div", "path", `↳ ${below}`), { title: below })),
    element("div", "amount", element("strong", "bad", `${formatSigned(after - before)} ${unit}`),
      element("div", "muted",
        `${formatAmount(before)} → ${formatAmount(after)} (${formatRatio(before, after)})`)),
    dotPlot(cause.change));
}

/**
 * @param {Scene} scene
 * @param {Comparison} comparison
 * @param {Go} go
 */
export function causesSection(scene, comparison, go) {
  const { page } = scene;
  const causes = comparison.causes.filter((it) => !page || it.page === page.name);
  /** @param {Cause[]} some */
  const list = (some) => element("ol", "causes", ...some.map((it) => causeCard(scene, it, go)));
  const others = causes.slice(5, 500);
  return causes.length > 0 && section("Causes", list(causes.slice(0, 5)), others.length > 0 &&
    element("details", "", element("summary", "", `The next ${others.length}`), list(others)));
}

/**
 * @param {Scene} scene
 * @param {Comparison} comparison
 * @param {Go} go
 */
export function comparedPages(scene, comparison, go) {
  const blamed = new Set(comparison.causes.map((cause) => cause.page));
  const rows = scene.pages.map((page) => {
    const change = /** @type {Change} */ (page.change);
    const isPartly = toneOf(change) !== "bad" && blamed.has(page.name);
    const verdicts = { bad: "slower", good: "faster", muted: "within noise" };
    const verdict = !page.isTested ? "cannot tell" : verdicts[toneOf(change)];
    return { page, change, rise: change.after - change.before,
      tone: isPartly ? "bad" : toneOf(change), verdict: isPartly ? "slower in part" : verdict };
  });
  rows.sort((a, b) => Number(b.tone === "bad") - Number(a.tone === "bad"));
  const measure = `${comparison.metric === "cpu" ? "CPU " : ""}${scene.unit}`;
  return section(`${scene.page ? "Total" : "Pages"}, in ${measure} per run`, table([
    { title: "Page", kind: "name", sortBy: (it) => it.page.name,
      cell: (it) => link(it.page.name, { page: it.page.name }, go) },
    { title: "Verdict", kind: "words", sortBy: (it) => it.verdict,
      cell: (it) => element("span", it.tone, it.verdict) },
    { title: "Before", kind: "number extra", sortBy: (it) => it.change.before,
      cell: (it) => formatAmount(it.change.before) },
    { title: "After", kind: "number extra", sortBy: (it) => it.change.after,
      cell: (it) => formatAmount(it.change.after) },
    { title: "Change", kind: "number", sortBy: (it) => it.rise,
      cell: ({ change, rise }) => Object.assign(element("span", toneOf(change),
        `${formatSigned(rise)} (${formatRatio(change.before, change.after)})`), {
        title: change.low === null || change.high === null ? "" :
          `${formatSigned(change.low)} to ${formatSigned(change.high)}, ` +
          `with ${comparison.confidence}% confidence` }) },
    { title: "Each run", kind: "words plot", cell: (it) => dotPlot(it.change) },
  ], rows));
}

/**
 * Each function of each page: the significant changes first, then by the change of self time.
 * @param {Scene} scene
 * @param {State} state
 * @param {Go} go
 */
export function comparedFunctions(scene, state, go) {
  const rows = scene.pages.flatMap((page) => {
    const own = scene.page ? scene : buildScene(scene.model, { ...state, inverted: "" }, page);
    return functionCosts(own.nodes).map((cost) => {
      const real = (own.realChanges && own.realChanges.get(cost.fn.id)) || 0;
      const verdict = real > 0 ? "slower" : real < 0 ? "faster" : "within noise";
      return { ...cost, page, own, real, verdict: page.isTested ? verdict : "cannot tell",
        selfRise: cost.self - cost.selfBefore, rise: cost.total - cost.totalBefore };
    });
  });
  rows.sort((a, b) => Number(b.real !== 0) - Number(a.real !== 0) ||
    Math.abs(b.selfRise) - Math.abs(a.selfRise) || Math.abs(b.rise) - Math.abs(a.rise));
  return section(`Functions, in ${scene.unit} per run`, table([
    { title: "Function", kind: "name", sortBy: (it) => it.fn.name,
      cell: (it) => functionButton(it.fn, go, scene.page ? {} : { page: it.page.name }) },
    { title: "In", kind: "name short muted extra", sortBy: (it) => homeOf(it.fn),
      cell: (it) => homeOf(it.fn) },
    !scene.page && { title: "Page", kind: "name short", sortBy: (it) => it.page.name,
      cell: (it) => link(it.page.name, { page: it.page.name }, go) },
    { title: "Verdict", kind: "words", sortBy: (it) => it.verdict, cell: (it) =>
      element("span", it.real > 0 ? "bad" : it.real < 0 ? "good" : "muted", it.verdict) },
    { title: "Self before", kind: "number extra", sortBy: (it) => it.selfBefore,
      cell: (it) => formatAmount(it.selfBefore) },
    { title: "Self after", kind: "number extra", sortBy: (it) => it.self,
      cell: (it) => formatAmount(it.self) },
    { title: "Self change", kind: "number", sortBy: (it) => it.selfRise,
      cell: (it) => changeText(it.own, it.fn, it.selfRise) },
    { title: "Total change", kind: "number", sortBy: (it) => it.rise,
      cell: (it) => changeText(it.own, it.fn, it.rise) },
  ], rows));
}
