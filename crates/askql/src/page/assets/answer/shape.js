// Reads a result's shape, to tell which charts suit it and what they should plot.

import { cellText, numericColumns } from "./values.js";

export const MOST_SERIES = 6;
const MOST_FIGURES = 4;
const PERIOD_NAME = /^(year|yr|quarter|month|week|day|hour)$/i;
const KEY_NAME = /(^|[_ ])(id|ID|Id)$|[a-z](Id|ID)$/;
const ISO_TIME = /^\d{4}-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?Z?)?)?$/;

/**
 * @typedef {"figure" | "line" | "bars" | "table"} ChartKind
 *
 * @typedef {object} Shape
 * @property {ChartKind[]} kinds the charts that can show this result
 * @property {ChartKind} best
 * @property {number[]} measures the columns of quantities
 * @property {number[]} labels the columns that name a point on the axis
 * @property {number | undefined} split the column whose values each get a series
 * @property {boolean} isOverTime
 *
 * @typedef {object} Plot
 * @property {string[]} labels
 * @property {{ name: string, cells: (Cell | undefined)[] }[]} series a cell for each label
 */

/**
 * @param {Answer} answer
 * @returns {Shape}
 */
export function shapeOf(answer) {
  const { columns, rows } = answer;
  const numeric = numericColumns(answer);
  const all = columns.map((_, at) => at);
  const isKey = (/** @type {number} */ at) => KEY_NAME.test(columns[at]?.name ?? "");
  const time = all.find((at) => isTimeColumn(answer, at));

  let measures = all.filter((at) => numeric[at] && at !== time && !isKey(at));
  // With nothing but numbers, as in a histogram, the first is the category.
  if (measures.length === all.length && rows.length > 1) measures = measures.slice(1);
  const others = all.filter((at) => !measures.includes(at));
  const names = others.filter((at) => !isKey(at));
  const dimensions = names.length > 0 ? names : others;

  const axis = time ?? dimensions[0] ?? 0;
  const split = dimensions.length === 2 ? splitColumn(rows, axis, dimensions) : undefined;
  const isOverTime = time !== undefined && (split !== undefined || isUnique(rows, [time]));
  const labels = isOverTime || split !== undefined ? [axis] : dimensions;

  /** @type {ChartKind[]} */
  const kinds = [];
  if (rows.length === 1 && fitsFigures(rows.flat(), measures)) kinds.push("figure");
  if (rows.length > 1 && measures.length > 0) {
    kinds.push(...(isOverTime ? /** @type {const} */ (["line"]) : []), "bars");
  }
  // Many descriptive columns make a list of records, which reads best as a table.
  const best = (dimensions.length <= 2 && kinds[0]) || "table";
  return { kinds: [...kinds, "table"], best, measures, labels, split, isOverTime };
}

/**
 * @param {Cell[]} row
 * @param {number[]} measures
 */
function fitsFigures(row, measures) {
  const isShort = row.every((cell) => cellText(cell).length <= 60);
  return isShort && row.length <= MOST_FIGURES && (row.length === 1 || measures.length > 0);
}

/**
 * @param {Answer} answer
 * @param {number} at
 */
function isTimeColumn({ columns, rows }, at) {
  const name = columns[at]?.name ?? "";
  // A leading `order_year` is a period, but a later `orders_per_year` is a quantity.
  const leads = at === 0 && columns.length > 1;
  const isPeriod = PERIOD_NAME.test(leads ? name.replace(/.*[_ ]/, "") : name);
  const isCounted = (/** @type {string} */ text) => isPeriod && /^\d{1,4}$/.test(text);
  const texts = rows.map((row) => cellText(row[at]));
  return texts.every(
    (text) => isCounted(text) || (ISO_TIME.test(text) && !Number.isNaN(timeOf(text))),
  );
}

/**
 * Where a label of a time column lies on its axis. Only the distances between labels matter.
 * @param {string} label
 */
export function timeOf(label) {
  if (/^\d+$/.test(label)) return Number(label);
  return Date.parse(label.includes(":") ? label.replace(" ", "T").replace(/Z?$/, "Z") : label);
}

/**
 * The second dimension, if the rows form a grid with few enough series.
 * @param {Row[]} rows
 * @param {number} axis
 * @param {number[]} dimensions
 */
function splitColumn(rows, axis, dimensions) {
  const other = dimensions.find((at) => at !== axis) ?? axis;
  const isGrid = !isUnique(rows, [axis]) && isUnique(rows, dimensions);
  return isGrid && distinct(rows, [other]).length <= MOST_SERIES ? other : undefined;
}

/**
 * @param {Row} row
 * @param {number[]} columns
 */
function labelOf(row, columns) {
  return columns.map((at) => (row[at] === null ? "NULL" : cellText(row[at]))).join(" · ");
}

/**
 * @param {Row[]} rows
 * @param {number[]} columns
 */
function distinct(rows, columns) {
  return [...new Set(rows.map((row) => labelOf(row, columns)))];
}

/**
 * @param {Row[]} rows
 * @param {number[]} columns
 */
function isUnique(rows, columns) {
  return distinct(rows, columns).length === rows.length;
}

/**
 * One measure of the rows, as series. Rows are never added up: each is its own point.
 * @param {Row[]} unordered
 * @param {Shape} shape
 * @param {{ column: number, name: string }} measure
 * @returns {Plot}
 */
export function plotOf(unordered, { labels: axis, split, isOverTime }, { column, name }) {
  const label = (/** @type {Row} */ row) => labelOf(row, axis);
  const rows = isOverTime
    ? unordered.toSorted((a, b) => timeOf(label(a)) - timeOf(label(b)))
    : unordered;
  if (split === undefined) {
    return { labels: rows.map(label), series: [{ name, cells: rows.map((row) => row[column]) }] };
  }
  const labels = distinct(rows, axis);
  const series = distinct(rows, [split]).map((name) => {
    const own = rows.filter((row) => labelOf(row, [split]) === name);
    const cells = new Map(own.map((row) => [label(row), row[column]]));
    return { name, cells: labels.map((label) => cells.get(label)) };
  });
  return { labels, series };
}
