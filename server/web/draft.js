// An editor of text that is in force in a world, such as rules or GLSL. Whatever differs from that text is a
// draft, which the browser keeps until it is applied or discarded. Without one, the editor follows the world.

import { find, outcomeOf, Refusal } from "./dom.js";
import { Editor } from "./editor.js";
import { copyKept, Kept } from "./storage.js";

/**
 * @typedef {object} Subject
 * @property {(text: string) => Promise<unknown>} apply throws a Refusal if the text is wrong
 * @property {() => Promise<unknown>} refresh settles once the page has been patched
 * @property {(message: string) => import("./editor.js").Problem[]} problemsIn finds a refusal's lines
 */

/**
 * A fork is where a draft that was begun in the past can be applied.
 * @param {string} file that the world came from
 * @param {string} world
 * @param {string} fork
 */
export function giveDraftsToFork(file, world, fork) {
  copyKept(`draft ${file}/${world}/`, `draft ${file}/${fork}/`);
}

export class DraftEditor extends Editor {
  #inForce = "";
  /** What was in force when the draft began. */
  #base = "";
  /** @type {string | null} */
  #applied = null;
  /** How the last Apply is going or went wrong, until the next change. */
  #progress = "";

  /**
   * @param {HTMLElement} container holds what the server's write_editor and write_editor_buttons wrote
   * @param {Subject} subject
   */
  constructor(container, subject) {
    super(container);
    this.subject = subject;
    this.example = container.dataset.example;
    this.verdict = find("#verdict", HTMLElement, container);
    this.discardButton = find("#discard", HTMLElement, container);
    const applyButton = find("#apply", HTMLElement, container);
    /** @type {Kept<{text: string, base: string}>} */
    this.kept = new Kept(`draft ${decodeURIComponent(applyButton.dataset.draft ?? "")}`);

    this.#inForce = this.area.defaultValue;
    const { text, base } = this.kept.read() ?? { text: this.#inForce, base: this.#inForce };
    this.#base = base;
    // Once its value has been set, a text area no longer follows the text that is patched into it.
    this.area.value = this.#inForce;
    this.setText(text);
    this.#showVerdict();

    applyButton.addEventListener("click", () => this.#apply());
    this.discardButton.addEventListener("click", () => this.#discard());
    this.area.addEventListener("input", () => {
      this.#progress = "";
      this.#keep();
    });
    this.area.addEventListener("keydown", (event) => {
      if ((event.ctrlKey || event.metaKey) && ["Enter", "s"].includes(event.key)) {
        event.preventDefault();
        this.#apply();
      }
    });
  }

  follow() {
    if (this.area.defaultValue === this.#inForce) {
      return;
    }
    const hadDraft = this.#hasDraft();
    this.#inForce = this.area.defaultValue;
    if (hadDraft) {
      this.#keep();
    } else {
      this.#base = this.#inForce;
      this.setText(this.#inForce);
      this.#showVerdict();
    }
  }

  #hasDraft() {
    return this.area.value !== this.#inForce;
  }

  #keep() {
    this.#base = this.#hasDraft() ? this.#base : this.#inForce;
    this.kept.write(this.#hasDraft() ? { text: this.area.value, base: this.#base } : null);
    this.#showVerdict();
  }

  #describe() {
    if (this.#hasDraft()) {
      return this.#base === this.#inForce
        ? "Not applied yet"
        : "Not applied, and the text in force has changed";
    }
    if (this.#applied === this.#inForce) {
      return "Applied";
    }
    return this.#inForce === "" && this.example ? `Try: ${this.example}` : "";
  }

  #showVerdict() {
    this.verdict.textContent = this.#progress || this.#describe();
    this.discardButton.hidden = !this.#hasDraft();
  }

  async #apply() {
    const text = this.area.value;
    this.area.focus();
    this.#progress = "Applying…";
    this.#showVerdict();
    const outcome = await outcomeOf(() => this.subject.apply(text));
    if (outcome instanceof Refusal) {
      const problems = this.subject.problemsIn(outcome.message);
      this.showProblems(problems.length > 0 ? problems : [{ line: 0, text: outcome.message }]);
    } else {
      this.showProblems([]);
      this.#applied = this.#base = text;
      await this.subject.refresh();
    }
    this.#progress = outcome instanceof Refusal ? "The old text stays" : "";
    this.#keep();
  }

  #discard() {
    this.area.focus();
    this.area.select();
    this.replaceSelection(this.#inForce);
    this.showProblems([]);
  }
}
