// Keeps a page of lists and pictures up to date.

import { getFragment, send } from "./api.js";
import { find, outcomeOf, Refusal } from "./dom.js";
import { patch } from "./patch.js";
import { showPicture } from "./pictures.js";
import { poll } from "./refresh.js";

const FRESH_MILLISECONDS = 2000;

const main = find("main", HTMLElement);
/** @type {WeakMap<Element, string | undefined>} the version of its world that each picture shows */
const versions = new WeakMap();

/** @param {Element} element */
function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

async function refreshPictures() {
  for (const image of main.querySelectorAll("img")) {
    const version = image.parentElement?.dataset.version;
    if (!versions.has(image)) {
      versions.set(image, version);
    } else if (versions.get(image) !== version && isOnScreen(image)) {
      versions.set(image, version);
      await outcomeOf(async () => showPicture(image, await send(image.dataset.keep ?? "")));
    }
  }
}

/**
 * If what the page shows is gone, it says so above what it last had.
 * @param {() => unknown} [onFresh] called after each update
 */
export function keepFresh(onFresh = () => {}) {
  refreshPictures();
  return poll(async () => {
    const fragment = await outcomeOf(() =>
      getFragment(Object.fromEntries(new URLSearchParams(location.search))),
    );
    if (fragment instanceof Refusal) {
      main.dataset.stale = fragment.status ? `This page is out of date: ${fragment.message}` : "";
      return;
    }
    delete main.dataset.stale;
    patch(main, fragment);
    await onFresh();
    await refreshPictures();
  }, FRESH_MILLISECONDS);
}
