import { formatAmount } from "../data/format.js";
import { button, element, fill } from "./dom.js";

/**
 * A table that sorts by a click on a heading, and shows further rows when asked.
 * @template Row
 * @param {(Column<Row> | false)[]} wanted
 * @param {Row[]} given In their first order.
 */
export function table(wanted, given, shown = 25) {
  const columns = /** @type {Column<Row>[]} */ (wanted.filter(Boolean));
  const rows = given.slice();
  const body = element("tbody");
  const more = button("more", "", () => {
    shown *= 4;
    draw();
  });
  const draw = () => {
    fill(body, rows.slice(0, shown).map((row) =>
      element("tr", "", ...columns.map((it) => element("td", it.kind, it.cell(row))))));
    more.hidden = rows.length <= shown;
    more.textContent = `Show more of the ${formatAmount(rows.length)}`;
  };
  const headings = columns.map(({ title, kind, sortBy }) => {
    const heading = element("th", kind);
    const sort = () => {
      const key = /** @type {(row: Row) => number | string} */ (sortBy);
      const last = heading.getAttribute("aria-sort");
      const falls = last ? last === "ascending" : kind.startsWith("number");
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", falls ? "descending" : "ascending");
      rows.sort((a, b) => (Number(key(a) > key(b)) - Number(key(a) < key(b))) * (falls ? -1 : 1));
      draw();
    };
    return fill(heading, [sortBy ? button("plain", title, sort) : title]);
  });
  draw();
  const head = element("thead", "", element("tr", "", ...headings));
  return element("div", "table", element("table", "", head, body), more);
}
