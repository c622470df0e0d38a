// Every edit goes to the world as a recorded command. The server answers each with the commands that would
// take it back, so undoing is one more edit, and a recording has both.

import { post, serverId } from "../api.js";
import { find, on, Refusal, toast } from "../dom.js";
import { Queue } from "../refresh.js";
import { Kept } from "../storage.js";
import { canChange, isLive, status, watchStatus } from "./live.js";
import { worldName, worldUrl } from "./state.js";

/** @typedef {{what: string, commands: object[]}} Reversal */
/** @typedef {{run: number, undo: Reversal[], redo: Reversal[]}} Stacks */

const MOST_REVERSALS = 100;
// The replies that find fault with the commands. After any other failure, they may be tried again.
const MISFIT_STATUSES = [400, 404, 409, 413];

const edits = new Queue();
/** @type {Kept<Stacks>} */
const kept = new Kept(`undo ${serverId} ${worldName}`, sessionStorage);
let stacks = kept.read() ?? { run: 0, undo: [], redo: [] };

function showStacks() {
  if (stacks.run !== status.run) {
    stacks = { run: status.run, undo: [], redo: [] };
  }
  find("#undo", HTMLButtonElement).disabled = stacks.undo.length === 0;
  find("#redo", HTMLButtonElement).disabled = stacks.redo.length === 0;
  kept.write(stacks);
}

export function checkChangeable() {
  if (status.captured) {
    throw new Refusal("Another engine simulated this capture, so it cannot be changed or forked.");
  }
  if (!canChange()) {
    throw new Refusal(
      status.recorded
        ? "A recording cannot be changed. Fork here, and edit the fork."
        : "This server is read-only.",
    );
  }
  if (!isLive()) {
    throw new Refusal("The past cannot be changed. Go back to now, or fork here and edit the fork.");
  }
}

/**
 * @param {object[]} commands
 * @returns {Promise<object[]>} those that would take them back
 */
async function apply(commands) {
  const request = { commands, expect_run: status.run, undoable: true };
  const { warnings = [], undo = [] } = await post(`${worldUrl}/commands`, request);
  for (const warning of warnings) {
    toast(warning, "warning");
  }
  return undo;
}

/**
 * For an edit that has been made.
 * @param {string} what such as "removing crate"
 * @param {object[]} commands that would take it back
 */
export function noteEdit(what, commands) {
  if (commands.length > 0) {
    stacks.undo = [...stacks.undo, { what, commands }].slice(-MOST_REVERSALS);
    stacks.redo = [];
    showStacks();
  }
}

/**
 * Edits reach the world in the order that they were made.
 * @param {string} what as for noteEdit, or "" for more of the edit before, which undoing that takes back too
 * @param {...object} commands applied together or not at all
 */
export async function edit(what, ...commands) {
  checkChangeable();
  await edits.add(async () => {
    const undo = await apply(commands);
    if (what) {
      noteEdit(what, undo);
    }
  });
}

/** @param {"undo" | "redo"} direction */
export async function reverse(direction) {
  checkChangeable();
  await edits.add(async () => {
    const own = stacks;
    const reversal = own[direction].pop();
    if (!reversal) {
      throw new Refusal(`There is nothing to ${direction} in this run.`);
    }
    try {
      const opposite = own[direction === "undo" ? "redo" : "undo"];
      opposite.push({ ...reversal, commands: await apply(reversal.commands) });
    } catch (error) {
      // One that no longer fits the world is dropped, so that those before it can be reached.
      if (!(error instanceof Refusal && MISFIT_STATUSES.includes(error.status))) {
        own[direction].push(reversal);
      }
      throw error;
    } finally {
      showStacks();
    }
    toast(`${direction === "undo" ? "Undid" : "Redid"} ${reversal.what}`);
  });
}

on("click", "#undo", HTMLElement, () => reverse("undo"));
on("click", "#redo", HTMLElement, () => reverse("redo"));
watchStatus((earlier, latest) => earlier.run !== latest.run && showStacks());
showStacks();
