// Finding, making and patching elements. Text only ever enters the page as text.

/**
 * The element that the page is known to have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) {
    throw new Error(`the page has no ${selector}`);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) {
    element.className = className;
  }
  element.append(...children);
  return element;
}

/**
 * Handles an event on whatever matches, now or later.
 * @template {keyof DocumentEventMap} Name
 * @template {Element} T
 * @param {Name} name
 * @param {string} selector
 * @param {new () => T} type
 * @param {(element: T, event: DocumentEventMap[Name]) => unknown} handler
 */
export function on(name, selector, type, handler) {
  document.addEventListener(name, (event) => {
    const element = event.target instanceof Element ? event.target.closest(selector) : null;
    if (element instanceof type) {
      attempt(() => handler(element, event));
    }
  });
}

/**
 * @param {string} text
 * @param {"" | "warning" | "error"} [kind]
 */
export function toast(text, kind = "") {
  const toasts = find("#toasts", HTMLElement);
  const note = make("div", kind, text);
  toasts.replaceChildren(...[...toasts.children].filter((other) => other.textContent !== text), note);
  setTimeout(() => note.remove(), kind ? 8000 : 3000);
}

/** @param {string} message */
export function toastError(message) {
  toast(message, "error");
}

/** A failure that is the user's to know about, as opposed to a bug. */
export class Refusal extends Error {}

/**
 * Runs what the user asked for, and shows why if it is refused.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal)) {
      throw error;
    }
    toastError(error.message);
  }
}

/** @param {Event} event */
export function isTyping(event) {
  const field = "textarea, select, input:not([type=checkbox], [type=range])";
  return event.target instanceof Element && event.target.matches(field);
}

/**
 * @param {Element} element
 * @param {Element} model
 */
function patchAttributes(element, model) {
  for (const name of element.getAttributeNames()) {
    if (!model.hasAttribute(name) && name !== "open") {
      element.removeAttribute(name);
    }
  }
  for (const { name, value } of model.attributes) {
    if (element.getAttribute(name) !== value && !(name === "value" && element === document.activeElement)) {
      element.setAttribute(name, value);
    }
  }
  if (element instanceof HTMLInputElement && element !== document.activeElement) {
    element.value = element.defaultValue;
    element.checked = element.defaultChecked;
  }
}

/**
 * Makes the children of `parent` like those of `model`, keeping the nodes that it can, so that focus,
 * scrolling and what is being typed survive. An element marked `data-keep` belongs to a script, and is left
 * alone for as long as that mark stays the same.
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
      patchAttributes(node, fresh);
      patch(node, fresh);
    }
  });
  while (parent.childNodes.length > wanted.length) {
    parent.lastChild?.remove();
  }
}
