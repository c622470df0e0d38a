// A new run starts with its scene's rules and shaders. This offers to bring over those that were applied by
// hand.

import { get, path, post, withQuery } from "./api.js";
import { offer } from "./dialogs.js";
import { toast } from "./dom.js";

/** @typedef {{source: string, command: object}} Change */

/** @type {Map<string, Change>} by what they change, in words. They wait through further resets. */
const dropped = new Map();

/**
 * @param {string} worldUrl
 * @param {number} run
 * @param {string} op
 * @returns {Promise<any[]>}
 */
async function commandsOf(worldUrl, run, op) {
  /** @type {{batches: {commands: {op: string}[]}[]}} */
  const { batches } = await get(withQuery(`${worldUrl}/commands`, { run, op }));
  return batches.flatMap((batch) => batch.commands).filter((command) => command.op === op);
}

/**
 * Text that comes from a file is left out: it is not lost, and a watched file is applied again anyway.
 * @param {string} what
 * @param {unknown} source
 * @param {object} command
 */
function note(what, source, command) {
  dropped.delete(what);
  if (typeof source === "string" || Array.isArray(source)) {
    dropped.set(what, { source: [source].flat().join("\n"), command });
  }
}

/**
 * @param {string} what
 * @param {string} source
 */
function forgetIfInForce(what, source) {
  if (dropped.get(what)?.source.trim() === source.trim()) {
    dropped.delete(what);
  }
}

/**
 * @param {string} world
 * @param {number} earlierRun
 */
export async function offerToCarryOver(world, earlierRun) {
  const worldUrl = path`api/worlds/${world}`;
  for (const command of await commandsOf(worldUrl, earlierRun, "set_rules")) {
    note("the rules", command.rules, command);
  }
  for (const { shaders } of await commandsOf(worldUrl, earlierRun, "set_stage")) {
    for (const [name, shader] of Object.entries(shaders ?? {})) {
      note(`the shader ${name}`, shader?.source, { op: "set_stage", shaders: { [name]: shader } });
    }
  }
  if (dropped.size === 0) {
    return;
  }
  forgetIfInForce("the rules", (await get(`${worldUrl}/rules`)).source);
  for (const shader of (await get("api/shaders")).shaders) {
    forgetIfInForce(shader.world === world ? `the shader ${shader.name}` : "", shader.source);
  }
  if (dropped.size === 0) {
    return;
  }
  const list = new Intl.ListFormat("en-GB").format(dropped.keys());
  offer(`The new run starts without ${list} that you applied.`, "Apply again", async (isTaken) => {
    if (isTaken) {
      await post(`${worldUrl}/commands`, { commands: [...dropped.values()].map(({ command }) => command) });
      toast(`Applied ${list} again`);
    }
    dropped.clear();
  });
}
