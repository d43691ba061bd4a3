import { element } from "./dom.js";

const KEYWORDS = new Set(
  `all and as asc between by case cast cross desc distinct else end except exists filter from full
  group having in inner intersect is join left like limit not null offset on or order outer over
  partition recursive right select then union using when where with`.split(/\s+/),
);

// Only colours depend on this, so it need not know each dialect.
const TOKEN = /--[^\n]*|'[^']*'?|"[^"]*"?|`[^`]*`?|[\p{L}\p{N}_]+|\s+|./gsu;

/**
 * SQL as coloured text, with the token at `fault` marked.
 * @param {string} sql
 * @param {number} [fault] an index into `sql`
 */
export function colouredSql(sql, fault = -1) {
  const text = document.createDocumentFragment();
  for (const { 0: token, index } of sql.matchAll(TOKEN)) {
    const className = tokenClass(token);
    if (index <= fault && fault < index + token.length) text.append(element("mark", {}, token));
    else text.append(className ? element("span", { className }, token) : token);
  }
  // A query that stops too soon is faulted just past its end.
  if (fault >= sql.length) text.append(element("mark", {}, " "));
  return text;
}

/** @param {string} token */
function tokenClass(token) {
  if (KEYWORDS.has(token.toLowerCase())) return "keyword";
  if (token.startsWith("--")) return "comment";
  return /^['\d]/.test(token) ? "literal" : undefined;
}

/**
 * The index in the answer's SQL of the place that its rejection names, if it names one.
 * @param {Answer} answer
 */
export function faultIndex({ sql, place }) {
  if (!place || !sql) return undefined;
  const lines = sql.split("\n").slice(0, place.line);
  // The server counts characters, where a string's index counts UTF-16 units.
  const start = [...(lines.pop() ?? "")].slice(0, place.column - 1).join("");
  return [...lines, start].join("\n").length;
}
