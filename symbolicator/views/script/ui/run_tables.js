import { functionCosts } from "../data/costs.js";
import { formatAmount, formatShare, homeOf } from "../data/format.js";
import { weigh } from "../data/model.js";
import { bar, element, link, section } from "./dom.js";
import { functionButton } from "./function_panel.js";
import { problemsOf, summariseProblems } from "./health.js";
import { table } from "./table.js";

/**
 * @param {Scene} scene
 * @param {Go} go
 */
export function pagesSection({ model, pages, filter, unit }, go) {
  const rows = pages.map((page) => ({ page, ...weigh(model, page.stacks, filter) }));
  const most = rows.reduce((largest, it) => Math.max(largest, it.total), 0);
  const title = `${filter.withIdle || !rows.some((it) => it.idle) ? "" : "Busy "}${unit} per run`;
  return section("Pages", table([
    { title: "Page", kind: "name", sortBy: (it) => it.page.name,
      cell: (it) => link(it.page.name, { page: it.page.name }, go) },
    { title: "Problems", kind: "words", sortBy: (it) => -problemsOf(it.page.notices).length,
      cell: (it) => element("span", "bad", summariseProblems(it.page.notices)) },
    { title: "Runs", kind: "number", sortBy: (it) => it.page.runs || 0,
      cell: (it) => String(it.page.runs) },
    { title, kind: "number", sortBy: (it) => it.total, cell: (it) =>
      (it.page.stacks.self[filter.metric] ? bar(formatAmount(it.total), it.total / most) : "–") },
  ], rows));
}

/**
 * @param {Scene} scene
 * @param {Go} go
 */
export function functionsSection({ nodes, unit }, go) {
  const rows = functionCosts(nodes).sort((a, b) => b.self - a.self || b.total - a.total);
  const whole = nodes[0].total;
  return rows.length > 0 && section("Functions", table([
    { title: "Self", kind: "number", sortBy: (it) => it.self,
      cell: (it) => bar(formatShare(it.self, whole), it.self / rows[0].self) },
    { title: unit, kind: "number muted", cell: (it) => formatAmount(it.self) },
    { title: "Total", kind: "number", sortBy: (it) => it.total,
      cell: (it) => formatShare(it.total, whole) },
    { title: unit, kind: "number muted extra", cell: (it) => formatAmount(it.total) },
    { title: "Function", kind: "name", sortBy: (it) => it.fn.name,
      cell: (it) => functionButton(it.fn, go) },
    { title: "In", kind: "name short muted", sortBy: (it) => homeOf(it.fn),
      cell: (it) => homeOf(it.fn) },
  ], rows));
}
