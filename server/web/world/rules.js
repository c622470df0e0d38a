/** @param {HTMLElement} panel */
export function attachRulesEditor(panel) {
  return panel;
}
