// Cells keep the digits that the server sent. Only a chart's geometry passes through a float.

const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const DECIMAL = /^(-?\d+)(?:\.(\d+))?$/;
const NUMERIC_TYPE = /int(eger|\d|\b)|serial|numeric|decimal|real|float|double/i;
const COLLATOR = new Intl.Collator(undefined, { numeric: true });

/**
 * Parses JSON, keeping as written any number that would not print the same again.
 * @param {string} text
 * @returns {unknown}
 */
export function parseExact(text) {
  return JSON.parse(text, (_key, value, context) =>
    typeof value === "number" && String(value) !== context.source
      ? JSON.rawJSON(context.source)
      : value,
  );
}

/** @param {Cell | undefined} cell */
export function cellText(cell) {
  return typeof cell === "string" ? cell : JSON.stringify(cell ?? null);
}

/** @param {string} text */
export function isNumberText(text) {
  return NUMBER.test(text);
}

/**
 * Decimals and large integers arrive as strings, so the column's type tells them from text.
 * @param {Answer} answer
 * @returns {boolean[]} for each column, whether it holds numbers
 */
export function numericColumns({ columns, rows }) {
  return columns.map(({ type }, at) => {
    const cells = rows.map((row) => row[at]).filter((cell) => cell !== null);
    const isNumber = (/** @type {Cell | undefined} */ cell) =>
      typeof cell === "string"
        ? NUMERIC_TYPE.test(type) && (isNumberText(cell) || /^(NaN|-?Infinity)$/.test(cell))
        : isNumberText(cellText(cell));
    return cells.length > 0 && cells.every(isNumber);
  });
}

/**
 * The rows in the order of one column, with NULL last either way.
 * @param {Row[]} rows
 * @param {{ column: number, isNumeric: boolean, isDescending: boolean }} order
 */
export function sortedRows(rows, { column, isNumeric, isDescending }) {
  const compare = isNumeric ? compareNumbers : compareTexts;
  return rows.toSorted(({ [column]: a }, { [column]: b }) =>
    a === null || b === null
      ? Number(a === null) - Number(b === null)
      : compare(cellText(a), cellText(b)) * (isDescending ? -1 : 1),
  );
}

/**
 * @param {string} a
 * @param {string} b
 */
function compareTexts(a, b) {
  // The collator would read the fractions of 00:00:01.5 and 00:00:01.25 as 5 and 25.
  const areTimes = [a, b].every((text) => /\d\d:\d\d:\d\d/.test(text));
  return areTimes ? Number(a > b) - Number(a < b) : COLLATOR.compare(a, b);
}

/**
 * @param {string} a
 * @param {string} b
 */
function compareNumbers(a, b) {
  const [left, right] = [DECIMAL.exec(a), DECIMAL.exec(b)];
  if (!left || !right) {
    return Number(a === "NaN") - Number(b === "NaN") || Math.sign(Number(a) - Number(b)) || 0;
  }
  const scale = Math.max(left[2]?.length ?? 0, right[2]?.length ?? 0);
  const scaled = (/** @type {RegExpExecArray} */ [, whole, fraction = ""]) =>
    BigInt(whole + fraction.padEnd(scale, "0"));
  return Math.sign(Number(scaled(left) - scaled(right)));
}
