import { formatAmount, formatCount, formatShare } from "../data/format.js";
import { bar, element, section } from "./dom.js";
import { table } from "./table.js";

/** @param {Notice[] | undefined} notices */
export function problemsOf(notices) {
  return (notices || []).filter((notice) => !notice.note);
}

/**
 * "1 run failed, 2 warnings", or nothing.
 * @param {Notice[] | undefined} notices
 */
export function summariseProblems(notices) {
  const problems = problemsOf(notices);
  const failed = problems.filter((it) => it.code === "failed" && it.profile).length;
  return [failed > 0 && `${formatCount(failed, "run")} failed`,
    problems.length > failed && formatCount(problems.length - failed, "warning")]
    .filter(Boolean).join(", ");
}

/**
 * Why many frames have no name, and what would name them.
 * @param {Health} report
 */
export function missingNames(report) {
  const [worst, ...others] = report.modules.filter((it) => it.unnamedShare >= 1);
  const also = others.slice(0, 4).map((it) => `${it.name} (${formatShare(it.unnamedShare, 100)})`);
  return Boolean(worst) && element("p", "callout names",
    element("strong", "", `${formatShare(worst.unnamedShare, 100)} of all native frames are in ` +
      `${worst.name} and have no name. `),
    `Why: ${worst.cause}. Remedy: ${worst.remedy}. `,
    also.length > 0 && element("span", "muted", `See Symbols, below, for ${also.join(", ")}.`));
}

/**
 * Open from the start if a run failed, or if there is little to read.
 * @param {Notice[] | undefined} notices
 */
export function noticeList(notices = []) {
  const problems = problemsOf(notices);
  const notes = notices.filter((it) => it.note);
  /** @param {Notice} it */
  const isFailure = (it) => it.code === "failed";
  const summary =
    [summariseProblems(notices), notes.length > 0 && formatCount(notes.length, "note")];
  const list = element("details", `callout notices ${problems.length > 0 ? "" : "quiet"}`,
    element("summary", "", summary.filter(Boolean).join(", ")),
    table([
      { title: "Kind", kind: "words", sortBy: (it) => it.code,
        cell: (it) => element("span", it.note ? "muted" : "bad", it.note ? "note" : it.code) },
      { title: "Profile", kind: "prose short", sortBy: (it) => it.profile,
        cell: (it) => it.profile },
      { title: "What", kind: "prose", cell: (it) => it.message },
    ], [...problems.filter(isFailure), ...problems.filter((it) => !isFailure(it)), ...notes],
    Math.min(8, problems.length) || 8));
  list.open = problems.some(isFailure) || (problems.length > 0 && problems.length <= 3);
  return notices.length > 0 && list;
}

/** @param {Health} report */
export function symbolsSection(report) {
  /** @param {Module} it */
  const named = (it) => (it.share > 0 ? 1 - it.unnamedShare / it.share : 1);
  /** @param {Module} it */
  const tone = (it) =>
    (it.status !== "resolved" || named(it) < 0.5 ? "bad" : it.cause ? "" : "good");
  return report.modules.length > 0 && section("Symbols", table([
    { title: "Module", kind: "prose short code", sortBy: (it) => it.name, cell: (it) => it.name },
    { title: "Status", kind: "words", sortBy: (it) => it.status,
      cell: (it) => element("span", tone(it), it.status) },
    { title: "Of all frames", kind: "number extra", sortBy: (it) => it.share,
      cell: (it) => bar(formatShare(it.share, 100), it.share / 100) },
    { title: "Named", kind: "number", sortBy: named,
      cell: (it) => (it.share > 0 ? formatShare(named(it), 1) : "") },
    { title: "Addresses", kind: "number muted extra", sortBy: (it) => it.addresses,
      cell: (it) => `${formatAmount(it.resolved)} of ${formatAmount(it.addresses)}` },
    { title: "Cause, remedy and source", kind: "prose",
      cell: (it) => element("div", "",
        it.cause && element("div", "", `${it.cause}. Remedy: ${it.remedy}.`),
        element("div", "muted", it.details.join("; "))) },
  ], report.modules, 10));
}
