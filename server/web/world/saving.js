// The Save menu. Each entry keeps the moment that is on the screen.

import { send, withQuery } from "../api.js";
import { copy } from "../dialogs.js";
import { lastingToast, make, on } from "../dom.js";
import { fixedMoment, isAtEnd, shownRun, shownTick, status } from "./live.js";
import { pageUrl, param, worldUrl } from "./state.js";
import { snapshotUrls, viewQuery } from "./viewport.js";

/**
 * @param {string[]} urls of pictures of one size
 * @returns {Promise<Blob>} a PNG of them in a row
 */
async function joinPictures(urls) {
  const pictures = await Promise.all(
    urls.map(async (url) => createImageBitmap(await (await send(url)).blob())),
  );
  const { width, height } = pictures[0];
  const canvas = Object.assign(make("canvas", ""), { width: width * pictures.length, height });
  pictures.forEach((one, index) => canvas.getContext("2d")?.drawImage(one, index * width, 0));
  return new Promise((resolve) => canvas.toBlob((blob) => resolve(blob ?? new Blob())));
}

let blobUrl = "";

/**
 * @param {Blob} blob
 * @param {string} download the file's name
 */
function saveBlob(blob, download) {
  URL.revokeObjectURL(blobUrl);
  blobUrl = URL.createObjectURL(blob);
  Object.assign(make("a", ""), { href: blobUrl, download }).click();
}

on("click", "#save-snapshot", HTMLAnchorElement, async (link, event) => {
  const urls = snapshotUrls();
  link.href = urls[0];
  if (urls.length > 1) {
    event.preventDefault();
    saveBlob(await joinPictures(urls), link.download);
  }
});
on("click", "#save-scene", HTMLAnchorElement, (link) => {
  link.href = withQuery(`${worldUrl}/scene`, { ...fixedMoment(), embed: 1 });
});
on("click", "#save-recording", HTMLAnchorElement, (link) => {
  link.href = withQuery(`${worldUrl}/recording`, isAtEnd() ? { run: shownRun() } : fixedMoment());
});
on("click", "#copy-link", HTMLElement, () => copy(pageUrl(fixedMoment())));

const VIDEO_SECONDS = 30;
const VIDEO_FPS = 30;
const SHEET_FRAMES = 12;
const TURNTABLE_FRAMES = 120;
const LARGEST_VIDEO_SIDE = 1280;
const LARGEST_GIF_SIDE = 480;

/**
 * The ticks that lead up to the one shown.
 * @param {number} step
 * @param {number} most how many frames
 */
function ticksSoFar(step, most) {
  const steps = Math.min(Math.floor(shownTick() / step), most - 1);
  return { run: shownRun(), ticks: `${shownTick() - steps * step}:${shownTick()}:${step}` };
}

/** @param {number} side the longer */
function clipQuery(side) {
  const step = Math.max(1, Math.round(status.rate / VIDEO_FPS));
  return { ...viewQuery(side), ...ticksSoFar(step, Math.ceil((VIDEO_SECONDS * status.rate) / step)) };
}

/**
 * Frames the selected body, if there is one.
 * @param {number} side the longer
 */
function subjectQuery(side) {
  return { ...viewQuery(side), fit: param("select") };
}

/**
 * What the server makes on request, by the id of its entry: a route, and its query.
 * @type {Record<string, () => [string, import("../api.js").Query]>}
 */
const PRODUCTS = {
  "save-cutout": () => [
    "frame.png",
    { ...subjectQuery(Infinity), ...fixedMoment(), background: "transparent", ground: 0, aa: 2 },
  ],
  "save-sheet": () => {
    const step = Math.max(1, Math.floor(shownTick() / (SHEET_FRAMES - 1)));
    return ["sheet.png", { ...viewQuery(LARGEST_GIF_SIDE), ...ticksSoFar(step, SHEET_FRAMES), aa: 2 }];
  },
  "save-video": () => ["clip.mp4", clipQuery(LARGEST_VIDEO_SIDE)],
  "save-gif": () => ["clip.gif", clipQuery(LARGEST_GIF_SIDE)],
  "save-turntable": () => [
    "clip.mp4",
    { ...subjectQuery(LARGEST_VIDEO_SIDE), run: shownRun(), tick: shownTick(), turntable: TURNTABLE_FRAMES },
  ],
  "save-glb": () => ["run.glb", { run: shownRun(), ticks: `0:${shownTick()}` }],
};

// These take a while and can be refused, so they are fetched first and saved once they are whole.
on("click", "button[data-download]", HTMLButtonElement, async (button) => {
  const [route, query] = PRODUCTS[button.id]();
  const name = button.dataset.download ?? "";
  const note = lastingToast(`Making ${name}…`);
  button.disabled = true;
  try {
    saveBlob(await (await send(withQuery(`${worldUrl}/${route}`, query))).blob(), name);
  } finally {
    note.remove();
    button.disabled = false;
  }
});
