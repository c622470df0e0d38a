// Swaps an image's picture with no flicker.

/**
 * @param {HTMLImageElement} image
 * @param {Response} response
 */
export async function showPicture(image, response) {
  const earlier = image.src;
  image.src = URL.createObjectURL(await response.blob());
  // Decoding is abandoned if another picture comes first, which is no fault.
  await image.decode().catch(() => {});
  URL.revokeObjectURL(earlier);
}
