// An answer as both the page and the MCP App show it.

import { discardCharts } from "./canvas.js";
import { chartView } from "./chart.js";
import { csvFile } from "./csv.js";
import { button, counted, element, fill } from "./dom.js";
import { shapeOf } from "./shape.js";
import { tableView } from "./table.js";

/** @import { CsvFile } from "./csv.js" */
/** @import { Child } from "./dom.js" */
/** @import { ChartKind } from "./shape.js" */

const KIND_NAMES = { figure: "Figure", line: "Line", bars: "Bars", table: "Table only" };

/** @type {Record<string, string>} */
const REJECTION_TITLES = {
  ambiguous_question: "askql needs to know more",
  generation_failed: "No query for this question",
  query_failed: "The database could not run this",
  rate_limited: "Too many requests",
  source_unavailable: "The database is unavailable",
  timeout: "This took too long",
};

/**
 * @param {Answer} answer
 * @param {((file: CsvFile) => void) | undefined} save offers a download, when given
 */
export function answerView(answer, save) {
  const warnings = answer.warnings.map(({ code, message }) =>
    notice("warning", "This answer may be wrong", code, element("p", {}, message)),
  );
  return element(
    "div",
    { className: "answer" },
    answer.assumptions && element("p", { className: "reading" }, answer.assumptions),
    ...warnings,
    answer.truncated && cutNotice(answer),
    answer.rejected ? rejectionNotice(answer) : resultView(answer, save),
  );
}

/**
 * @param {"warning" | "error" | "question"} tone
 * @param {string} title
 * @param {string | null} code
 * @param {...Child} body
 */
export function notice(tone, title, code, ...body) {
  const heading = element(
    "header",
    {},
    element("strong", {}, title),
    code && element("code", {}, code),
  );
  return element("div", { className: `notice ${tone}`, role: "alert" }, heading, ...body);
}

/** @param {Answer} answer */
function cutNotice({ rows, truncated_at }) {
  const limit = truncated_at ? ` (${truncated_at.limit} = ${truncated_at.value})` : "";
  const text = `The query has more than the ${counted(rows.length, "row")} here${limit}. Sorting, the chart and the download cover only these.`;
  return notice("warning", "The result was cut", null, element("p", {}, text));
}

/** @param {Answer} answer */
function rejectionNotice({ code, rejection_reason, hint }) {
  const isQuestion = code === "ambiguous_question";
  return notice(
    isQuestion ? "question" : "error",
    REJECTION_TITLES[code ?? ""] ?? "The query was refused",
    isQuestion ? null : code,
    element("p", {}, rejection_reason),
    hint && !isQuestion && element("p", { className: "hint" }, element("b", {}, "Hint: "), hint),
  );
}

/**
 * @param {Answer} answer
 * @param {((file: CsvFile) => void) | undefined} save
 */
function resultView(answer, save) {
  const shape = shapeOf(answer);
  const choice = { kind: shape.best, rows: answer.rows, measure: shape.measures[0] ?? 0 };
  const chart = element("div", { className: "chart" });
  const table = tableView(answer, (rows) => choose({ rows }));
  const switches = shape.kinds.map((kind) => button(KIND_NAMES[kind], () => choose({ kind })));
  const measures = element(
    "select",
    { ariaLabel: "Column to chart", onchange: () => choose({ measure: Number(measures.value) }) },
    ...shape.measures.map((at) => new Option(answer.columns[at]?.name, String(at))),
  );

  /** @param {Partial<{ kind: ChartKind, rows: Row[], measure: number }>} change */
  function choose(change) {
    const { kind } = Object.assign(choice, change);
    for (const [at, made] of switches.entries())
      made.ariaPressed = String(shape.kinds[at] === kind);
    measures.hidden = shape.measures.length < 2 || kind === "table" || kind === "figure";
    table.hidden = kind === "figure";
    discardCharts(chart);
    fill(chart, kind !== "table" && chartView(answer, shape, choice));
  }

  choose({});
  const size = `${answer.truncated ? "first " : ""}${counted(answer.rows.length, "row")}`;
  const origin = [`${size} from ${answer.source}`, answer.backend];
  const toolbar = element(
    "div",
    { className: "toolbar" },
    switches.length > 1 &&
      element("div", { className: "switch", role: "group", ariaLabel: "Show as" }, ...switches),
    measures,
    element("span", { className: "origin" }, origin.filter(Boolean).join(" · ")),
    save && button("Download CSV", () => save(csvFile(answer, choice.rows))),
  );
  const empty =
    answer.rows.length === 0 &&
    element("p", { className: "empty" }, "The query ran, and no rows match it.");
  return element("div", { className: "result" }, toolbar, chart, table, empty);
}
