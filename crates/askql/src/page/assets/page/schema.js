// The searchable list of the tables that the caller may see.

import { button, byId, counted, element, fill } from "../answer/dom.js";
import { getSchema, messageOf } from "./api.js";

const MOST_LISTED = 100;
const MOST_OPENED = 5;

export class SchemaPanel {
  #list = byId("schema-list", HTMLElement);
  #search = byId("schema-search", HTMLInputElement);
  #isClosed = false;

  /** @param {string} source */
  constructor(source) {
    this.source = source;
    this.#search.value = "";
    this.#load();
  }

  /** Empties the panel, and keeps a reply that is still on its way from filling it again. */
  close() {
    this.#isClosed = true;
    this.#search.oninput = null;
    fill(this.#list);
  }

  async #load() {
    fill(this.#list, element("p", { className: "progress busy" }, "Reading the schema…"));
    try {
      const { tables } = await getSchema(this.source);
      if (this.#isClosed) return;
      this.#search.oninput = () => this.#render(tables);
      this.#render(tables);
    } catch (error) {
      if (this.#isClosed) return;
      const again = button("Try again", () => this.#load());
      fill(this.#list, element("p", { className: "empty" }, messageOf(error)), again);
    }
  }

  /** @param {SchemaTable[]} tables */
  #render(tables) {
    const words = this.#search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = tables.filter((table) =>
      words.every((word) => [table, ...table.columns].some((part) => mentions(part, word))),
    );
    const isOpen = words.length > 0 && found.length <= MOST_OPENED;
    const unlisted = found.length - MOST_LISTED;
    const none = words.length > 0 ? "No table or column matches." : "There are no tables to show.";
    fill(
      this.#list,
      ...found.slice(0, MOST_LISTED).map((table) => tableEntry(table, words, isOpen)),
      found.length === 0 && element("p", { className: "empty" }, none),
      unlisted > 0 &&
        element("p", { className: "empty" }, `Search to find ${counted(unlisted, "more table")}.`),
    );
  }
}

/**
 * @param {SchemaTable | SchemaColumn} part
 * @param {string} word
 */
function mentions({ name, comment }, word) {
  return `${name} ${comment ?? ""}`.toLowerCase().includes(word);
}

/**
 * @param {SchemaTable} table
 * @param {string[]} words
 * @param {boolean} open
 */
function tableEntry(table, words, open) {
  const entries = table.columns.map((column) =>
    element(
      "li",
      { className: words.some((word) => mentions(column, word)) ? "match" : "" },
      element("code", {}, column.name),
      element("small", {}, columnKind(table, column)),
      column.comment && element("p", {}, column.comment),
    ),
  );
  const size = element("small", { title: "Rows" }, tableSize(table));
  return element(
    "details",
    { open },
    element("summary", {}, element("span", {}, table.name), size),
    table.comment && element("p", {}, table.comment),
    element("ul", {}, ...entries),
  );
}

/** @param {SchemaTable} table */
function tableSize({ rows, estimated_rows, more_rows_than }) {
  if (estimated_rows !== undefined) return `≈ ${estimated_rows.toLocaleString("en")}`;
  if (more_rows_than !== undefined) return `${more_rows_than.toLocaleString("en")}+`;
  return rows?.toLocaleString("en");
}

/**
 * @param {SchemaTable} table
 * @param {SchemaColumn} column
 */
function columnKind({ foreign_keys }, { name, type, masked }) {
  const key = foreign_keys?.find(({ columns }) => columns.includes(name));
  if (key) return `→ ${key.references}`;
  return masked ? "masked" : type.toLowerCase();
}
