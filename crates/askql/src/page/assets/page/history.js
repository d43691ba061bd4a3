// What this browser has asked: questions and SQL, never rows, and apart for each caller and source.

import { button, byId, element, fill } from "../answer/dom.js";

const MOST_ENTRIES = 50;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @typedef {{ question?: string, sql?: string, at: number }} Entry */

export class HistoryPanel {
  #list = byId("history-list", HTMLElement);
  #clear = byId("history-clear", HTMLButtonElement);

  /**
   * @param {Caller} caller
   * @param {string} source
   * @param {(entry: Entry) => void} onOpen
   */
  constructor({ user, tenant }, source, onOpen) {
    // Named for the caller and not the token, which would be lost at each renewal.
    this.key = `askql.history.${JSON.stringify([tenant, user, source])}`;
    this.onOpen = onOpen;
    this.#clear.onclick = () => {
      localStorage.removeItem(this.key);
      this.#render();
    };
    this.#render();
  }

  /** @param {Omit<Entry, "at">} entry */
  add(entry) {
    const others = this.#entries().filter(
      ({ question, sql }) => question !== entry.question || sql !== entry.sql,
    );
    const entries = [{ ...entry, at: Date.now() }, ...others].slice(0, MOST_ENTRIES);
    try {
      localStorage.setItem(this.key, JSON.stringify(entries));
    } catch {
      // Full storage costs the history an entry, and must not cost the user the answer.
    }
    this.#render();
  }

  /** @returns {Entry[]} */
  #entries() {
    return JSON.parse(localStorage.getItem(this.key) ?? "[]");
  }

  #render() {
    const items = this.#entries().map((entry) => {
      const open = button("", () => this.onOpen(entry), "entry");
      const text = entry.question
        ? element("span", {}, entry.question)
        : element("code", {}, entry.sql);
      fill(open, text, element("time", {}, WHEN.format(entry.at)));
      return open;
    });
    this.#clear.hidden = items.length === 0;
    const empty = element(
      "p",
      { className: "empty" },
      "What you ask is listed here, in this browser only.",
    );
    fill(this.#list, ...(items.length > 0 ? items : [empty]));
  }
}
