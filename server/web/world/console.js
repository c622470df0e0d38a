// The console: a line at a time, about the moment that the page shows.

import { post } from "../api.js";
import { attempt, find, make, on, outcomeOf, Refusal } from "../dom.js";
import { clamp } from "../numbers.js";
import { Kept } from "../storage.js";
import { noteEdit } from "./commands.js";
import { closeCompletions, complete, moveChoice } from "./completion.js";
import { isLive, moment, shownRun, shownTick, status, watchStatus } from "./live.js";
import { watchParams, worldName, worldUrl } from "./state.js";

const MOST_HISTORY = 200;
const MOST_TRANSCRIPT = 400;

const input = find("#line", HTMLInputElement);
const transcript = find("#transcript", HTMLElement);
const invitation = input.placeholder;

/** @type {Kept<string[]>} */
const pastLines = new Kept("console");
/** @type {Kept<string>} */
const unsent = new Kept(`draft console ${worldName}`);
/** The earlier lines as the user has changed them since, and last the new one. */
let lines = [...(pastLines.read() ?? []), unsent.read() ?? ""];
let lineIndex = lines.length - 1;

export function focusConsole() {
  input.focus();
}

/**
 * @param {string} text
 * @param {"said" | "error" | ""} kind
 */
function print(text, kind) {
  const entry = make("div", kind, text);
  transcript.append(entry);
  while (transcript.children.length > MOST_TRANSCRIPT) {
    transcript.firstChild?.remove();
  }
  transcript.scrollTop = transcript.scrollHeight;
  return entry;
}

/** @param {string} line */
async function run(line) {
  if (line === "clear") {
    transcript.replaceChildren();
    return;
  }
  const said = print(line, "said");
  said.dataset.moment = isLive() ? "" : `run ${shownRun()}, tick ${shownTick()}`;
  const reply = await outcomeOf(() => post(`${worldUrl}/console`, { line, ...moment(), undoable: true }));
  const answer = reply instanceof Refusal ? print(reply.message, "error") : print(reply.output.trimEnd(), "");
  // A long answer is read from its start.
  const start = answer.previousSibling === said ? said : answer;
  transcript.scrollTop = Math.min(transcript.scrollTop, start.offsetTop);
  noteEdit(`"${line}"`, reply.undo ?? []);
}

let turn = Promise.resolve();
let passTurn = () => {};

/**
 * A line waits for the one before, unless that is a long step, which it may be meant to end.
 * @param {string} line
 */
function runInTurn(line) {
  turn = turn.then(
    () =>
      new Promise((resolve) => {
        passTurn = resolve;
        attempt(() => run(line)).finally(resolve);
      }),
  );
}

/** @param {number} direction -1 is earlier */
function recall(direction) {
  lineIndex = clamp(lineIndex + direction, 0, lines.length - 1);
  input.value = lines[lineIndex];
  closeCompletions();
}

input.addEventListener("keydown", (event) => {
  const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (direction) {
    if (!moveChoice(direction)) {
      recall(direction);
    }
  } else if (event.key === "Tab" && !event.shiftKey && input.value !== "") {
    // Leaving the line here would turn the rest of it into shortcuts.
    attempt(complete);
  } else if (event.key !== "Escape" || !closeCompletions()) {
    return;
  }
  event.preventDefault();
});

input.addEventListener("input", () => {
  lines[lineIndex] = input.value;
  unsent.write(input.value || null);
});

on("submit", "#console form", HTMLFormElement, (_, event) => {
  event.preventDefault();
  const line = input.value.trim();
  const past = pastLines.read() ?? [];
  if (line && past.at(-1) !== line) {
    past.push(line);
    pastLines.write(past.slice(-MOST_HISTORY));
  }
  // Running an earlier line leaves a half-typed one waiting.
  input.value = lineIndex < lines.length - 1 ? lines[lines.length - 1] : "";
  unsent.write(input.value || null);
  lines = [...past, input.value];
  lineIndex = lines.length - 1;
  closeCompletions();
  if (line) {
    runInTurn(line);
  }
});

function showInvitation() {
  const canOnlyAsk = !isLive() || status.recorded;
  input.placeholder = canOnlyAsk
    ? `Ask about tick ${shownTick()} of run ${shownRun()}, or type help`
    : invitation;
}

watchParams(["run", "tick"], showInvitation);
watchStatus(showInvitation);
watchStatus(() => status.stepping && passTurn());
input.value = lines[lineIndex];
showInvitation();
