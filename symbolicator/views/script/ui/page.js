import { formatCount, formatShare } from "../data/format.js";
import { causesSection, comparedFunctions, comparedPages, toneOf } from "./comparison.js";
import { element, fill, link } from "./dom.js";
import { missingNames, noticeList, problemsOf, symbolsSection } from "./health.js";
import { functionsSection, pagesSection } from "./run_tables.js";

/** The list of pages: a sidebar in a wide window, and a menu in a narrow one. */
export class Navigation {
  /**
   * @param {Data} data
   * @param {Go} go
   */
  constructor({ title, pages, comparison }, go) {
    const blamed = new Set(comparison ? comparison.causes.map((cause) => cause.page) : []);
    this.links = [link("Overview", {}, go), ...pages.map((page) => {
      const isBad = blamed.has(page.name) || problemsOf(page.notices).length > 0;
      const className = `flag-${isBad ? "bad" : page.change ? toneOf(page.change) : "none"}`;
      return Object.assign(link(page.name, { page: page.name }, go), { className });
    })];
    this.menu = fill(element("select"), this.links.map((it) =>
      element("option", "", it.text + (it.className === "flag-bad" ? " ●" : ""))));
    this.menu.title = "Page";
    this.menu.addEventListener("change", () => this.links[this.menu.selectedIndex].click());
    this.element = fill(element("nav"), [element("header", "", title), this.menu, ...this.links]);
  }

  /** @param {Scene} scene */
  update({ model, page }) {
    const current = page ? 1 + model.data.pages.indexOf(page) : 0;
    this.links.forEach((it, index) => it.classList.toggle("current", index === current));
    this.menu.selectedIndex = current;
  }
}

/**
 * What stands above the graph and below it.
 * @param {Scene} scene
 * @param {State} state
 * @param {Health} report
 * @param {Go} go
 */
export function describePage(scene, state, report, go) {
  const { model: { data }, page } = scene;
  const { comparison } = data;
  const isOverview = !page || data.pages.length === 1;
  const title = element("h1", "", page && !isOverview ? page.name : data.title);
  const lostPage = !page && state.page !== "" &&
    element("p", "callout", `This report has no page "${state.page}".`);
  const notices = noticeList(page && !isOverview ? page.notices : report.notices);
  const symbols = isOverview && symbolsSection(report);
  if (comparison) {
    const verdict = isOverview &&
      element("p", `verdict ${comparison.isBad ? "bad" : ""}`, comparison.verdict);
    return {
      above: [title, lostPage, verdict, causesSection(scene, comparison, go),
        comparedPages(scene, comparison, go), isOverview && missingNames(report), notices],
      below: [comparedFunctions(scene, state, go), symbols],
    };
  }
  const facts = page && !isOverview ? [formatCount(page.runs || 0, "run")] : [
    formatCount(data.pages.length, "page"), formatCount(report.profiles, "profile"),
    `${formatShare(Math.floor(report.coverage * 10), 1000)} of native frames named`];
  return {
    above: [title, lostPage, element("p", "muted", facts.join(" · ")),
      isOverview && missingNames(report), notices, !page && pagesSection(scene, go)],
    below: [functionsSection(scene, go), symbols],
  };
}
