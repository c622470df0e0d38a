// What the world page is showing. All of it lives in the URL, so a link reproduces what you see.

import { path, withQuery } from "../api.js";
import { find } from "../dom.js";

/** @typedef {import("../api.js").Query} Query */

// Browsers refuse a page that rewrites its URL many times a second.
const URL_DELAY_MILLISECONDS = 200;

export const worldName = find("#world", HTMLElement).dataset.world ?? "";
export const worldUrl = path`api/worlds/${worldName}`;

const values = new URLSearchParams(location.search);
/** @type {{names: string[], listener: () => void}[]} */
const watchers = [];
let urlTimer = 0;

// A form sends a list as one parameter for each entry.
values.set("overlay", values.getAll("overlay").join(","));

/** @param {string} name */
export function param(name) {
  return values.get(name) ?? "";
}

/** @param {string[]} names */
export function params(names) {
  return Object.fromEntries(names.map((name) => [name, param(name)]));
}

export function allParams() {
  return Object.fromEntries(values);
}

/** @param {Query} [changes] */
export function pageUrl(changes = {}) {
  return location.origin + withQuery(location.pathname, { ...allParams(), ...changes });
}

function writeUrl() {
  urlTimer = 0;
  history.replaceState(null, "", pageUrl());
}

/** @param {Query} changes null removes a parameter */
export function setParams(changes) {
  const changed = Object.keys(changes).filter((name) => param(name) !== String(changes[name] ?? ""));
  for (const name of changed) {
    values.set(name, String(changes[name] ?? ""));
  }
  if (changed.length > 0 && urlTimer === 0) {
    urlTimer = window.setTimeout(writeUrl, URL_DELAY_MILLISECONDS);
  }
  for (const { names, listener } of watchers) {
    if (names.some((name) => changed.includes(name))) {
      listener();
    }
  }
}

/**
 * @param {string[]} names
 * @param {() => void} listener called after any of them changes
 */
export function watchParams(names, listener) {
  watchers.push({ names, listener });
}
