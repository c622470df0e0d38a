// Finding and making elements, and telling the user of refusals. Text only ever enters the page as text.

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
  const note = lastingToast(text, kind);
  setTimeout(() => note.remove(), kind ? 8000 : 3000);
}

/**
 * It stays until the caller removes it.
 * @param {string} text
 */
export function lastingToast(text, kind = "") {
  const toasts = find("#toasts", HTMLElement);
  const note = make("div", kind, text);
  [...toasts.children].find((other) => other.textContent === text)?.remove();
  toasts.append(note);
  return note;
}

/** @param {string} message */
export function toastError(message) {
  toast(message, "error");
}

/** A failure that is the user's to know about, as opposed to a bug. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} [status] of the server's reply, if it came from there
   */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/**
 * Gives what the action does, or else the Refusal that it throws.
 * @template T
 * @param {() => T | Promise<T>} action
 * @returns {Promise<T | Refusal>}
 */
export async function outcomeOf(action) {
  try {
    return await action();
  } catch (error) {
    if (error instanceof Refusal) {
      return error;
    }
    throw error;
  }
}

/**
 * Runs what the user asked for, and shows why if it is refused.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  const outcome = await outcomeOf(action);
  if (outcome instanceof Refusal) {
    toastError(outcome.message);
  }
}

/** @param {Event} event */
export function isTyping(event) {
  const field = "textarea, select, input:not([type=checkbox], [type=range])";
  return event.target instanceof Element && event.target.matches(field);
}
