// Brings the page up to date with what the server would write now, and leaves alone what the user is working
// on.

// These are set by the browser or by scripts, never by the server.
const PAGES_OWN_ATTRIBUTES = ["open", "inert", "aria-invalid"];

/**
 * The fields that hold something of the user's, which the server's value must not replace.
 * @type {WeakSet<HTMLInputElement>}
 */
export const held = new WeakSet();

/**
 * Whether the user has put the caret in it. Text that is all selected may change, since typing replaces it
 * anyway.
 * @param {HTMLInputElement} input
 */
function hasCaret(input) {
  const isAllSelected = input.selectionStart === 0 && input.selectionEnd === input.value.length;
  const takesText = input.selectionStart !== null;
  return input === document.activeElement && takesText && (input.type === "search" || !isAllSelected);
}

/**
 * Makes a field show the server's value.
 * @param {HTMLInputElement} input
 */
export function release(input) {
  held.delete(input);
  input.removeAttribute("aria-invalid");
  input.checked = input.defaultChecked;
  if (input.type !== "checkbox") {
    input.value = input.defaultValue;
  }
  if (input === document.activeElement && input.selectionStart !== null) {
    input.select();
  }
}

/**
 * Gives a field the server's value, unless the user is at work in it.
 * @param {HTMLInputElement} input
 * @param {string} value
 */
export function offerValue(input, value) {
  if (held.has(input) && !input.matches(":disabled")) {
    input.defaultValue = value;
  } else if (!hasCaret(input)) {
    input.defaultValue = value;
    release(input);
  }
}

/**
 * @param {HTMLElement} element
 * @param {HTMLElement} model
 */
export function patchElement(element, model) {
  const isField = element instanceof HTMLInputElement && model instanceof HTMLInputElement;
  for (const name of element.getAttributeNames()) {
    if (!model.hasAttribute(name) && !PAGES_OWN_ATTRIBUTES.includes(name) && !(isField && name === "value")) {
      element.removeAttribute(name);
    }
  }
  for (const { name, value } of model.attributes) {
    if (element.getAttribute(name) !== value && !(isField && name === "value")) {
      element.setAttribute(name, value);
    }
  }
  if (isField) {
    offerValue(element, model.defaultValue);
  }
  patch(element, model);
}

/**
 * Makes the children of `parent` like those of `model`, keeping the nodes that it can, so that focus and
 * scrolling survive. An element marked `data-keep` belongs to a script, and is left alone for as long as that
 * mark stays the same.
 * @param {Node} parent
 * @param {Node} model
 */
export function patch(parent, model) {
  const wanted = [...model.childNodes];
  wanted.forEach((fresh, index) => {
    const node = parent.childNodes[index];
    if (!node) {
      parent.appendChild(fresh);
    } else if (node.nodeName !== fresh.nodeName) {
      node.replaceWith(fresh);
    } else if (!(node instanceof HTMLElement && fresh instanceof HTMLElement)) {
      if (node.nodeValue !== fresh.nodeValue) {
        node.nodeValue = fresh.nodeValue;
      }
    } else if (node.dataset.keep !== fresh.dataset.keep || node.id !== fresh.id) {
      node.replaceWith(fresh);
    } else if (node.dataset.keep === undefined) {
      patchElement(node, fresh);
    }
  });
  while (parent.childNodes.length > wanted.length) {
    parent.lastChild?.remove();
  }
}
