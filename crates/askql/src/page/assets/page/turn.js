import { discardCharts } from "../answer/canvas.js";
import { button, element, fill } from "../answer/dom.js";
import { faultIndex } from "../answer/sql.js";
import { answerView, notice } from "../answer/view.js";
import { messageOf, post } from "./api.js";
import { sqlEditor } from "./editor.js";

/** One question or query on the page, with its answer and its SQL. */
export class Turn {
  #body = element("div", {});
  #editor = sqlEditor((sql) => {
    if (this.question && sql !== this.answer?.sql) this.#editedMark.hidden = false;
    this.query(sql);
  });
  #editedMark = element("small", { hidden: true }, "SQL edited");
  #request = new AbortController();

  /** @type {Answer | undefined} */
  answer;

  /**
   * @param {string} source
   * @param {string | undefined} question
   * @param {(turn: Turn) => void} onAnswer
   */
  constructor(source, question, onAnswer) {
    this.source = source;
    this.question = question;
    this.onAnswer = onAnswer;
    this.#editor.view.hidden = question !== undefined;
    const heading = element("h2", {}, question ?? "Your query", this.#editedMark);
    const parts = question ? [this.#body, this.#editor.view] : [this.#editor.view, this.#body];
    this.view = element("article", { className: "turn", tabIndex: -1 }, heading, ...parts);
  }

  /** @param {EarlierTurn[]} history */
  ask(history) {
    return this.#send("ask", { question: this.question, history }, "Working out the query…");
  }

  /** @param {string} sql */
  query(sql) {
    this.#editor.show(sql);
    this.#editor.view.hidden = false;
    return this.#send("query", { sql, question: this.question }, "Running…");
  }

  focusEditor() {
    this.#editor.focus();
  }

  /**
   * What this turn tells a follow-up question, if anything.
   * @returns {EarlierTurn[]}
   */
  asEarlierTurns() {
    const { sql, code, rejected, rejection_reason } = this.answer ?? {};
    const question = this.question ?? "(a query written in SQL)";
    if (code === "ambiguous_question") return [{ question, clarification: rejection_reason ?? "" }];
    return sql && !rejected ? [{ question, sql }] : [];
  }

  /** What the history keeps: the question with its SQL only where the one answers the other. */
  asEntry() {
    const sql = this.answer?.sql ?? undefined;
    if (!this.question || !this.#editedMark.hidden) return { sql };
    return { question: this.question, sql: this.answer?.rejected ? undefined : sql };
  }

  remove() {
    this.#request.abort();
    discardCharts(this.view);
    this.view.remove();
  }

  /**
   * @param {"ask" | "query"} path
   * @param {object} body
   * @param {string} progress
   */
  async #send(path, body, progress) {
    this.#request.abort();
    const request = new AbortController();
    this.#request = request;
    this.answer = undefined;
    const again = button("Try again", () => this.#send(path, body, progress));
    const stop = button("Stop", () => {
      request.abort();
      this.#show(element("p", { className: "progress" }, "Stopped.", again));
      again.focus();
    });
    this.#show(element("p", { className: "progress busy", role: "status" }, progress, stop));
    try {
      this.#showAnswer(await post(path, { ...body, source: this.source }, request.signal));
    } catch (error) {
      if (request.signal.aborted) return;
      this.#show(notice("error", "No answer", null, element("p", {}, messageOf(error)), again));
    }
  }

  /** @param {Answer} answer */
  #showAnswer(answer) {
    this.answer = answer;
    this.#show(answerView(answer, download));
    if (answer.sql) {
      this.#editor.view.hidden = false;
      this.#editor.show(answer.sql, faultIndex(answer));
    }
    this.onAnswer(this);
  }

  /** @param {Element} content */
  #show(content) {
    discardCharts(this.#body);
    fill(this.#body, content);
  }
}

/** @param {import("../answer/csv.js").CsvFile} file */
function download({ name, text }) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
