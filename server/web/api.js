// Requests to the server. URLs are relative to the page's base, so they hold under a proxy's prefix.

import { Refusal } from "./dom.js";

/** @typedef {Record<string, string | number | null | undefined>} Query */

const PROXY_FAILURES = [502, 504];

/** Tells of the server going away ("lost") and coming back ("found"). */
export const connection = new EventTarget();

/** Differs each time that the server starts. */
export const serverId = document.body.dataset.server ?? "";

export class Unreachable extends Refusal {}

// "lost" has told the user already. Firefox also fails the requests of a page that is being left in this way.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Unreachable) {
    event.preventDefault();
  }
});

/**
 * A tag for paths, which encodes every value: path`api/worlds/${name}`.
 * @param {TemplateStringsArray} parts
 * @param {...(string | number)} values
 */
export function path(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/**
 * Leaves out what is null, undefined or empty.
 * @param {string} base
 * @param {Query} query
 */
export function withQuery(base, query) {
  const pairs = Object.entries(query)
    .filter(([, value]) => value !== null && value !== undefined && value !== "")
    .map(([name, value]) => path`${name}=${value ?? ""}`.replaceAll("%2C", ","));
  return pairs.length > 0 ? `${base}?${pairs.join("&")}` : base;
}

/** @param {Response} response */
async function causeOf(response) {
  const text = await response.text();
  if (response.headers.get("Content-Type")?.includes("json")) {
    // A fault's place in the JSON that a script wrote would mean nothing to the user.
    return JSON.parse(text).detail.replace(/^line 1, column \d+: (commands\[\d+\](\.|: ))?/, "");
  }
  return parseHtml(text).querySelector(".detail")?.textContent ?? response.statusText;
}

/**
 * Throws a Refusal unless the reply is a success.
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function send(url, options) {
  const response = await fetch(url, options).catch(() => null);
  if (!response || PROXY_FAILURES.includes(response.status)) {
    connection.dispatchEvent(new Event("lost"));
    throw new Unreachable("The server is not answering.");
  }
  if (!response.ok) {
    throw new Refusal(await causeOf(response), response.status);
  }
  return response;
}

/**
 * @param {string} url
 * @returns {Promise<any>}
 */
export async function get(url) {
  return (await send(url)).json();
}

/**
 * @param {string} url
 * @param {object} [body]
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function post(url, body = {}, options = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await send(url, { method: "POST", headers, body: JSON.stringify(body), ...options })).json();
}

/** @param {string} text */
function parseHtml(text) {
  const template = document.createElement("template");
  template.innerHTML = text;
  return template.content;
}

/**
 * This page as the server would write it now, without its layout.
 * @param {Query} [query]
 */
export async function getFragment(query = {}) {
  const response = await send(withQuery(location.pathname, { fragment: 1, ...query }));
  return parseHtml(await response.text());
}

/**
 * Creates a world under the first free name that starts with `stem`, and returns its status.
 * @param {string} url
 * @param {string} stem
 * @param {object} body
 */
export async function createWorld(url, stem, body) {
  /** @type {{worlds: {name: string}[]}} */
  const { worlds } = await get("api/worlds");
  let name = stem;
  for (let number = 2; worlds.some((world) => world.name === name); number++) {
    name = `${stem}-${number}`;
  }
  return post(url, { ...body, name });
}
