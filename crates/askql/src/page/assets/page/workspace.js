// One caller's conversation with one source.

import { button, byId, fill } from "../answer/dom.js";
import { getExamples } from "./api.js";
import { HistoryPanel } from "./history.js";
import { SchemaPanel } from "./schema.js";
import { Turn } from "./turn.js";

const MOST_EXAMPLES = 6;
const TURNS_REMEMBERED = 6;

export class Workspace {
  #question = byId("question", HTMLTextAreaElement);

  /** @type {Turn[]} */
  #turns = [];
  #isClosed = false;

  /**
   * @param {Caller} caller
   * @param {Source} source
   */
  constructor(caller, { name, examples }) {
    this.source = name;
    this.schema = new SchemaPanel(name);
    this.history = new HistoryPanel(caller, name, (entry) => this.#reopen(entry));

    byId("welcome-source", HTMLElement).textContent = name;
    this.#offerExamples(examples);
    byId("new-question", HTMLElement).onclick = () => this.#startOver();
    byId("write-sql", HTMLElement).onclick = () => this.#addTurn(undefined).focusEditor();

    const composer = byId("composer", HTMLFormElement);
    composer.onsubmit = (event) => {
      event.preventDefault();
      if (this.#question.value.trim()) this.#ask(this.#question.value.trim());
    };
    this.#question.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      composer.requestSubmit();
    };
    this.#startOver();
  }

  /** Takes everything of this caller's off the page. */
  close() {
    this.#isClosed = true;
    this.#clear();
    this.schema.close();
    for (const id of ["history-list", "examples", "welcome-source"]) fill(byId(id, HTMLElement));
  }

  /**
   * The verified questions at once, then some that the server makes from the schema.
   * @param {string[]} verified
   */
  async #offerExamples(verified) {
    const list = byId("examples", HTMLElement);
    const offer = (/** @type {string[]} */ questions) => {
      const fitting = questions.slice(0, MOST_EXAMPLES - list.childElementCount);
      list.append(...fitting.map((question) => button(question, () => this.#ask(question))));
    };
    offer(verified);
    if (verified.length >= MOST_EXAMPLES) return;
    // The schema panel reports a source that cannot be read.
    const made = await getExamples(this.source).catch(() => []);
    if (!this.#isClosed) offer(made.filter((question) => !verified.includes(question)));
  }

  #startOver() {
    this.#clear();
    this.#question.focus();
  }

  #clear() {
    for (const turn of this.#turns.splice(0)) turn.remove();
    this.#question.value = "";
    fill(byId("announcer", HTMLElement));
    this.#invite();
  }

  /** @param {string} question */
  #ask(question) {
    const history = this.#turns.flatMap((turn) => turn.asEarlierTurns()).slice(-TURNS_REMEMBERED);
    this.#question.value = "";
    this.#addTurn(question).ask(history);
  }

  /**
   * Runs the remembered SQL, since a follow-up question means nothing without its conversation.
   * @param {import("./history.js").Entry} entry
   */
  #reopen({ question, sql }) {
    byId("panel", HTMLElement).hidePopover();
    this.#clear();
    const turn = this.#addTurn(question);
    if (sql) turn.query(sql);
    else turn.ask([]);
  }

  /** @param {string | undefined} question */
  #addTurn(question) {
    const turn = new Turn(this.source, question, (turn) => this.#onAnswer(turn));
    this.#turns.push(turn);
    byId("turns", HTMLElement).append(turn.view);
    this.#invite();
    // Unless the user is typing, what they pressed may now be hidden.
    if (document.activeElement !== this.#question) turn.view.focus();
    turn.view.scrollIntoView();
    return turn;
  }

  /** @param {Turn} turn */
  #onAnswer(turn) {
    const { answer, view } = turn;
    this.history.add(turn.asEntry());
    this.#invite();
    // The top of an answer is where its warnings are.
    view.scrollIntoView();
    byId("announcer", HTMLElement).textContent = view.querySelector(".origin")?.textContent ?? "";
    if (answer?.code === "ambiguous_question") this.#question.focus();
  }

  /** Words the question box for what would come next. */
  #invite() {
    const last = this.#turns.at(-1);
    const next =
      last?.answer?.code === "ambiguous_question"
        ? "Reply to askql’s question"
        : "Ask a follow-up question";
    this.#question.placeholder = last ? next : "Ask a question in plain language";
    this.#question.ariaLabel = this.#question.placeholder;
  }
}
