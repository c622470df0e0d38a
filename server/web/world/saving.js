// The Save menu. Each entry keeps the moment that is on the screen.

import { send, withQuery } from "../api.js";
import { copy } from "../dialogs.js";
import { make, on } from "../dom.js";
import { fixedMoment, isAtEnd, shownRun } from "./live.js";
import { pageUrl, worldUrl } from "./state.js";
import { snapshotUrls } from "./viewport.js";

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

let joinedUrl = "";

on("click", "#save-snapshot", HTMLAnchorElement, async (link, event) => {
  const urls = snapshotUrls();
  link.href = urls[0];
  if (urls.length > 1) {
    event.preventDefault();
    URL.revokeObjectURL(joinedUrl);
    joinedUrl = URL.createObjectURL(await joinPictures(urls));
    Object.assign(make("a", ""), { href: joinedUrl, download: link.download }).click();
  }
});
on("click", "#save-scene", HTMLAnchorElement, (link) => {
  link.href = withQuery(`${worldUrl}/scene`, { ...fixedMoment(), embed: 1 });
});
on("click", "#save-recording", HTMLAnchorElement, (link) => {
  link.href = withQuery(`${worldUrl}/recording`, isAtEnd() ? { run: shownRun() } : fixedMoment());
});
on("click", "#copy-link", HTMLElement, () => copy(pageUrl(fixedMoment())));
