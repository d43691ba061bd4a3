import { button, element, fill } from "../answer/dom.js";
import { colouredSql } from "../answer/sql.js";

/**
 * A box of SQL to edit and run. Its text is transparent, over a coloured copy that also sizes it.
 * @param {(sql: string) => void} onRun
 */
export function sqlEditor(onRun) {
  const copy = element("pre", { ariaHidden: "true" });
  const input = element("textarea", {
    ariaLabel: "SQL",
    placeholder: "SELECT …",
    spellcheck: false,
    autocapitalize: "off",
    rows: 1,
    oninput: () => paint(),
    onkeydown: (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      run();
    },
  });
  const run = () => input.value.trim() && onRun(input.value);
  /** @param {number} [fault] */
  const paint = (fault) => fill(copy, colouredSql(input.value, fault), "\n");

  const view = element(
    "div",
    { className: "editor" },
    element("div", { className: "sql" }, copy, input),
    element(
      "footer",
      {},
      element("span", {}, "Edit the SQL, then press Ctrl+Enter"),
      button("Run", run),
    ),
  );
  return {
    view,
    focus: () => input.focus(),
    /**
     * @param {string} sql
     * @param {number} [fault] where to put the mark and the caret
     */
    show(sql, fault) {
      if (input.value !== sql) input.value = sql;
      if (fault !== undefined) input.setSelectionRange(fault, fault);
      paint(fault);
    },
  };
}
