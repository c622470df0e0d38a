// The menu of words that could finish the one being typed in the console.

import { get, withQuery } from "../api.js";
import { find, make, on } from "../dom.js";
import { Refresher } from "../refresh.js";
import { moment } from "./live.js";
import { worldUrl } from "./state.js";

/** @typedef {{name: string, help?: string, kind?: string, keys?: string[]}} Completion */

const COMPLETION_MILLISECONDS = 50;

const input = find("#line", HTMLInputElement);
const menu = find("#completions", HTMLElement);

/** @type {Completion[] | null} */
let words = null;
/** @type {Completion[]} */
let completions = [];
/** The line that they are for. */
let completed = "";
let chosen = 0;

function lastWord() {
  return /[^\s([,;=<>]*$/.exec(input.value)?.[0] ?? "";
}

/** @param {Completion[]} offered */
function show(offered) {
  completions = offered;
  completed = input.value;
  const rows = offered.map(({ name, help, kind }, index) => {
    const row = make("div", "", name, make("small", "", help ?? kind ?? ""));
    row.setAttribute("role", "option");
    row.setAttribute("aria-selected", String(index === chosen));
    return row;
  });
  menu.replaceChildren(...rows);
  menu.hidden = rows.length === 0;
  input.setAttribute("aria-expanded", String(!menu.hidden));
  rows[chosen]?.scrollIntoView({ block: "nearest" });
}

/** Gives whether there was a menu. */
export function closeCompletions() {
  const wasOpen = completions.length > 0;
  show([]);
  return wasOpen;
}

/**
 * The first word may be a command, and a later one a key of that command. Any may be a name in the world.
 * @param {string} word
 * @returns {Promise<Completion[]>}
 */
async function candidatesFor(word) {
  const known = words ?? /** @type {Completion[]} */ ((await get("api/console")).words);
  words = known;
  const line = input.value.split(/[;:]/).at(-1)?.trimStart() ?? "";
  if (/^help +\S*$/.test(line)) {
    return known;
  }
  const { completions: names } = await get(withQuery(`${worldUrl}/completions`, { word, ...moment() }));
  const keys = new Set(known.find(({ name }) => line.startsWith(`${name} `))?.keys);
  return [...(line === word ? known : []), ...names, ...[...keys].map((name) => ({ name, kind: "key" }))];
}

const completer = new Refresher(async () => {
  const [line, word] = [input.value, lastWord()];
  const candidates = word === "" ? [] : await candidatesFor(word);
  if (line === input.value && input === document.activeElement) {
    chosen = 0;
    show(candidates.filter(({ name }) => name.startsWith(word) && name !== word));
  }
}, COMPLETION_MILLISECONDS);

/** @param {Completion} completion */
function insert({ name, kind }) {
  const isBare = kind === "tag" || kind === "property" || /^[\p{L}_][\p{L}\d_/.-]*$/u.test(name);
  const start = input.value.slice(0, input.value.length - lastWord().length);
  input.value = `${start}${isBare ? name : JSON.stringify(name)} `;
  input.dispatchEvent(new Event("input"));
  show([]);
}

/** Takes the chosen word, if there is one. It waits for the menu if typing has got ahead of that. */
export async function complete() {
  const line = input.value;
  if (completed !== line) {
    await completer.requestNow();
  }
  if (completed === line && input.value === line && completions.length > 0) {
    insert(completions[chosen]);
  }
}

/**
 * Gives whether there was a menu to move in.
 * @param {number} direction -1 is up
 */
export function moveChoice(direction) {
  const isOpen = completions.length > 0 && completed === input.value;
  if (isOpen) {
    chosen = (chosen + direction + completions.length) % completions.length;
    show(completions);
  }
  return isOpen;
}

input.addEventListener("input", () => completer.request());
input.addEventListener("blur", closeCompletions);

// On pointerdown, since the menu has gone with the focus before a click would come.
on("pointerdown", "#completions > *", HTMLElement, (row, event) => {
  event.preventDefault();
  insert(completions[[...menu.children].indexOf(row)]);
});
