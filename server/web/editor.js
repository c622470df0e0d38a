// Gives a text area line numbers, and shows a compiler's errors at their lines.

import { find, make } from "./dom.js";

/** @typedef {{line: number, text: string}} Problem a line of 0 is no line in particular */

const INDENT = "    ";

export class Editor {
  /** @type {Set<number>} */
  #faultyLines = new Set();

  /** @param {ParentNode} container holds what the server's write_editor wrote */
  constructor(container) {
    this.area = find("textarea", HTMLTextAreaElement, container);
    this.gutter = find(".gutter", HTMLElement, container);
    this.problems = find(".problems", HTMLElement, container);
    this.area.addEventListener("input", () => this.#numberLines());
    this.area.addEventListener("scroll", () => (this.gutter.scrollTop = this.area.scrollTop));
    this.area.addEventListener("keydown", (event) => this.#handleKey(event));
    this.#numberLines();
  }

  /** Call it after the page has been patched. */
  follow() {
    this.#numberLines();
  }

  /** @param {string} text */
  setText(text) {
    if (this.area.value !== text) {
      this.area.value = text;
      this.#numberLines();
    }
  }

  /** @param {Problem[]} problems */
  showProblems(problems) {
    this.#faultyLines = new Set(problems.map((problem) => problem.line));
    this.#numberLines();
    this.problems.replaceChildren(
      ...problems.map(({ line, text }) => {
        const button = make("button", "", line > 0 ? `Line ${line}: ${text}` : text);
        button.addEventListener("click", () => this.#selectLine(line));
        return make("li", "", button);
      }),
    );
  }

  #numberLines() {
    const numbers = document.createDocumentFragment();
    this.area.value.split("\n").forEach((_, index) => {
      numbers.append(make("div", this.#faultyLines.has(index + 1) ? "faulty" : "", String(index + 1)));
    });
    this.gutter.replaceChildren(numbers);
    this.gutter.scrollTop = this.area.scrollTop;
  }

  /** @param {number} line */
  #selectLine(line) {
    const lines = this.area.value.split("\n");
    const start = lines.slice(0, Math.max(0, line - 1)).reduce((sum, text) => sum + text.length + 1, 0);
    this.area.focus();
    this.area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    this.gutter.children[line - 1]?.scrollIntoView({ block: "nearest" });
    this.area.scrollTop = this.gutter.scrollTop;
  }

  /**
   * Tab indents, since leaving the editor would turn what is typed next into shortcuts. Esc leaves it.
   * @param {KeyboardEvent} event
   */
  #handleKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || this.area.readOnly) {
      return;
    }
    if (event.key === "Escape") {
      this.area.blur();
    } else if (event.key === "Enter") {
      event.preventDefault();
      this.#breakLine();
    } else if (event.key === "Tab") {
      event.preventDefault();
      this.#indent(event.shiftKey);
    }
  }

  /**
   * Unlike setting the value, this can be undone.
   * @param {string} text
   */
  replaceSelection(text) {
    document.execCommand(text ? "insertText" : "delete", false, text);
  }

  #startOfLine() {
    return this.area.value.slice(0, this.area.selectionStart).lastIndexOf("\n") + 1;
  }

  #breakLine() {
    const line = this.area.value.slice(this.#startOfLine(), this.area.selectionStart);
    const indent = line.slice(0, line.length - line.trimStart().length) + (line.endsWith("{") ? INDENT : "");
    this.replaceSelection(`\n${indent}`);
  }

  /** @param {boolean} isBack */
  #indent(isBack) {
    const { selectionStart, selectionEnd, value } = this.area;
    if (selectionStart === selectionEnd && !isBack) {
      this.replaceSelection(INDENT);
      return;
    }
    const start = this.#startOfLine();
    const lines = value.slice(start, selectionEnd);
    const moved = isBack ? lines.replace(/^( {1,4}|\t)/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
    if (moved !== lines) {
      this.area.selectionStart = start;
      this.replaceSelection(moved);
      this.area.selectionStart = selectionStart === selectionEnd ? this.area.selectionEnd : start;
    }
  }
}
