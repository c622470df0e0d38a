// The console: a line at a time, with history and completion.

import { get, post, withQuery } from "../api.js";
import { attempt, find, make, on, Refusal } from "../dom.js";
import { clamp } from "../numbers.js";
import { Refresher } from "../refresh.js";
import { worldUrl } from "./state.js";

/** @typedef {{name: string, help?: string, keys?: string[]}} Completion */

const HISTORY_KEY = "orrery-console-history";
const MOST_HISTORY = 200;
const MOST_TRANSCRIPT = 400;
const MOST_COMPLETIONS = 30;

const input = find("#line", HTMLInputElement);
const transcript = find("#transcript", HTMLElement);
const menu = find("#completions", HTMLElement);

/** @type {string[]} */
const pastLines = JSON.parse(localStorage.getItem(HISTORY_KEY) ?? "[]");
let pastIndex = pastLines.length;
/** @type {Completion[] | null} */
let words = null;
/** @type {Completion[]} */
let completions = [];
let chosen = 0;

export function focusConsole() {
  input.focus();
}

/**
 * @param {string} text
 * @param {"said" | "error" | ""} kind
 */
function print(text, kind) {
  transcript.append(make("div", kind, text));
  while (transcript.children.length > MOST_TRANSCRIPT) {
    transcript.firstChild?.remove();
  }
  transcript.scrollTop = transcript.scrollHeight;
}

/** @param {string} line */
function remember(line) {
  if (pastLines.at(-1) !== line) {
    pastLines.push(line);
    localStorage.setItem(HISTORY_KEY, JSON.stringify(pastLines.slice(-MOST_HISTORY)));
  }
  pastIndex = pastLines.length;
}

/** @param {string} line */
async function run(line) {
  remember(line);
  if (line === "clear") {
    transcript.replaceChildren();
    return;
  }
  print(line, "said");
  try {
    const { output } = await post(`${worldUrl}/console`, { line });
    print(output.trimEnd(), "");
  } catch (error) {
    if (!(error instanceof Refusal)) {
      throw error;
    }
    print(error.message, "error");
  }
}

function lastWord() {
  return input.value.slice(input.value.lastIndexOf(" ") + 1);
}

/** @param {Completion[]} offered */
function showCompletions(offered) {
  completions = offered;
  chosen = clamp(chosen, 0, offered.length - 1);
  const rows = offered.map(({ name, help }, index) => {
    const row = make("div", "", name, make("small", "", help ?? ""));
    row.setAttribute("role", "option");
    row.setAttribute("aria-selected", String(index === chosen));
    return row;
  });
  menu.replaceChildren(...rows);
  menu.hidden = rows.length === 0;
  input.setAttribute("aria-expanded", String(!menu.hidden));
  rows[chosen]?.scrollIntoView({ block: "nearest" });
}

/**
 * The first word is a command, and a later one may be a body or one of its keys.
 * @param {string} word
 * @returns {Promise<Completion[]>}
 */
async function candidatesFor(word) {
  words = words ?? (await get("api/console")).words;
  const line = input.value.split(";").at(-1)?.trimStart() ?? "";
  if (/^(help +)?\S*$/.test(line)) {
    return words ?? [];
  }
  const keys = new Set(words?.find(({ name }) => line.startsWith(`${name} `))?.keys);
  const { bodies } = await get(withQuery(`${worldUrl}/bodies`, { search: word, limit: MOST_COMPLETIONS }));
  return [...bodies, ...[...keys].map((name) => ({ name, help: "key" }))];
}

const completer = new Refresher(async () => {
  const word = lastWord();
  const candidates = word === "" ? [] : await candidatesFor(word);
  if (word === lastWord()) {
    chosen = 0;
    showCompletions(candidates.filter(({ name }) => name.startsWith(word) && name !== word));
  }
}, 50);

/** @param {Completion} completion */
function complete({ name }) {
  const text = /^[\p{L}_][\p{L}\d_/.-]*$/u.test(name) ? name : JSON.stringify(name);
  input.value = `${input.value.slice(0, input.value.length - lastWord().length)}${text} `;
  showCompletions([]);
}

/** @param {number} direction -1 is up */
function move(direction) {
  if (completions.length > 0) {
    chosen = (chosen + direction + completions.length) % completions.length;
    showCompletions(completions);
  } else {
    pastIndex = clamp(pastIndex + direction, 0, pastLines.length);
    input.value = pastLines[pastIndex] ?? "";
  }
}

input.addEventListener("keydown", (event) => {
  if (event.key === "ArrowUp" || event.key === "ArrowDown") {
    move(event.key === "ArrowUp" ? -1 : 1);
  } else if (event.key === "Tab" && completions.length > 0) {
    complete(completions[chosen]);
  } else if (event.key === "Escape" && completions.length > 0) {
    showCompletions([]);
  } else {
    return;
  }
  event.preventDefault();
});
input.addEventListener("input", () => completer.request());
input.addEventListener("blur", () => showCompletions([]));

// On pointerdown, since the menu has gone with the focus before a click would come.
on("pointerdown", "#completions > *", HTMLElement, (row, event) => {
  event.preventDefault();
  complete(completions[[...menu.children].indexOf(row)]);
});

let running = Promise.resolve();

on("submit", "#console form", HTMLFormElement, (_, event) => {
  event.preventDefault();
  const line = input.value.trim();
  input.value = "";
  showCompletions([]);
  if (line) {
    running = running.then(() => attempt(() => run(line)));
  }
});
