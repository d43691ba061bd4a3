import { canvasView } from "./canvas.js";
import { counted, element } from "./dom.js";
import { plotOf } from "./shape.js";
import { cellText } from "./values.js";

/** @import { ChartKind, Shape } from "./shape.js" */

const MOST_BARS = 15;

/**
 * A chart with a caption that owns up to whatever it leaves out.
 * @param {Answer} answer
 * @param {Shape} shape
 * @param {{ kind: ChartKind, rows: Row[], measure: number }} choice
 */
export function chartView(answer, shape, { kind, rows, measure }) {
  const nameOf = (/** @type {number} */ at) => answer.columns[at]?.name ?? "";
  const cut =
    answer.truncated &&
    element(
      "strong",
      { className: "cut" },
      `Incomplete: the result was cut at ${counted(rows.length, "row")}.`,
    );
  if (kind === "figure") {
    const figures = rows[0]?.map((cell, at) =>
      figureView(nameOf(at), cell, shape.measures.includes(at)),
    );
    const caption = cut && element("figcaption", {}, cut);
    return element(
      "figure",
      {},
      caption,
      element("dl", { className: "figures" }, ...(figures ?? [])),
    );
  }
  const plot = plotOf(rows, shape, { column: measure, name: nameOf(measure) });
  const form = kind === "line" ? "line" : shape.isOverTime ? "columns" : "bars";
  const total = plot.labels.length;
  const isShortened = form === "bars" && total > MOST_BARS;
  if (isShortened) {
    plot.labels = plot.labels.slice(0, MOST_BARS);
    for (const series of plot.series) series.cells = series.cells.slice(0, MOST_BARS);
  }
  const by = [...shape.labels, ...(shape.split === undefined ? [] : [shape.split])];
  const title = `${nameOf(measure)} by ${by.map(nameOf).join(" and ")}`;
  const caption = element(
    "figcaption",
    {},
    element("b", {}, title),
    isShortened && element("span", {}, `first ${MOST_BARS} of ${total}, in the table’s order`),
    cut,
  );
  return element("figure", {}, caption, canvasView(plot, form, `Chart of ${title}`));
}

/**
 * @param {string} name
 * @param {Cell} cell
 * @param {boolean} isQuantity
 */
function figureView(name, cell, isQuantity) {
  const text = cell === null ? "NULL" : cellText(cell);
  const [, sign = "", whole, rest] = (isQuantity && /^(-?)(\d+)(\.\d+)?$/.exec(text)) || [];
  const value = whole ? sign + BigInt(whole).toLocaleString("en") : text;
  // A long fraction keeps all its digits, in smaller type.
  const fraction = rest && (rest.length > 3 ? element("small", {}, rest) : rest);
  return element("div", {}, element("dt", {}, name), element("dd", {}, value, fraction));
}
