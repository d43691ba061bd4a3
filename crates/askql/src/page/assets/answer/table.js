import { button, counted, element, fill } from "./dom.js";
import { cellText, numericColumns, sortedRows } from "./values.js";

const ROWS_AT_A_TIME = 200;

/**
 * A table whose headings sort it: ascending, descending, then as the query returned it.
 * @param {Answer} answer
 * @param {(rows: Row[]) => void} onSort
 */
export function tableView(answer, onSort) {
  const numeric = numericColumns(answer);
  const body = element("tbody", {});
  const more = button("", showMore, "more");
  let rows = answer.rows;

  const headings = answer.columns.map(({ name, type }, at) => {
    const sorter = button(name, () => sortBy(at));
    const className = numeric[at] ? "number" : "";
    return element("th", { scope: "col", title: type, className }, sorter);
  });

  function showMore() {
    const next = rows.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME);
    const cells = (/** @type {Row} */ row) => row.map((cell, at) => cellView(cell, numeric[at]));
    body.append(...next.map((row) => element("tr", {}, ...cells(row))));
    const left = rows.length - body.rows.length;
    more.hidden = left === 0;
    more.textContent = `Show more (${counted(left, "row")} left)`;
  }

  /** @param {number} column */
  function sortBy(column) {
    const was = headings[column]?.ariaSort;
    const now = was ? (was === "ascending" ? "descending" : null) : "ascending";
    for (const [at, heading] of headings.entries()) heading.ariaSort = at === column ? now : null;
    const order = { column, isNumeric: !!numeric[column], isDescending: now === "descending" };
    rows = now ? sortedRows(answer.rows, order) : answer.rows;
    fill(body);
    showMore();
    onSort(rows);
  }

  showMore();
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body);
  // A region that scrolls must take focus, or a keyboard cannot scroll it.
  const region = { className: "rows", role: "region", ariaLabel: "Result rows", tabIndex: 0 };
  return element("div", region, table, more);
}

/**
 * @param {Cell} cell
 * @param {boolean | undefined} isNumeric
 */
function cellView(cell, isNumeric) {
  const text = cell === null ? "NULL" : cellText(cell);
  const view = element("td", {}, text);
  view.classList.toggle("number", !!isNumeric);
  view.classList.toggle("null", cell === null);
  view.classList.toggle("long", text.length > 40);
  return view;
}
