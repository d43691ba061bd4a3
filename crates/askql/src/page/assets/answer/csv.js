import { cellText, isNumberText } from "./values.js";

// Spreadsheets skip leading blanks, and some read the full-width signs as the ordinary ones.
const FORMULA = /^[\s\p{Cc}]*[=+\-@＝＋－＠]|^[\t\r\n]/u;

/** @typedef {{ name: string, text: string }} CsvFile */

/**
 * The rows as a file for a spreadsheet. A cut result says so in the file's name.
 * @param {Answer} answer
 * @param {Row[]} rows
 * @returns {CsvFile}
 */
export function csvFile(answer, rows) {
  const lines = [answer.columns.map((column) => column.name), ...rows];
  return {
    name: answer.truncated ? `askql-first-${rows.length}-rows-only.csv` : "askql.csv",
    // Without the byte order mark, Excel does not read the file as UTF-8.
    text: `\uFEFF${lines.map((line) => `${line.map(csvField).join(",")}\r\n`).join("")}`,
  };
}

/** @param {Cell} cell */
function csvField(cell) {
  if (cell === null) return "";
  const text = cellText(cell);
  if (isNumberText(text)) return text;
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}
