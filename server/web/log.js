// Follows the log, and filters it.

import { getFragment } from "./api.js";
import { find } from "./dom.js";
import { poll } from "./refresh.js";

const MOST_LINES = 2000;

const lines = find("#lines", HTMLTableSectionElement);
const filter = find("#filter", HTMLInputElement);
const problemsOnly = find("#problems", HTMLInputElement);

function applyFilter() {
  const wanted = filter.value.toLowerCase();
  for (const row of lines.rows) {
    const isProblem = ["warning", "error"].includes(row.dataset.level ?? "");
    row.hidden = (problemsOnly.checked && !isProblem) || !row.textContent?.toLowerCase().includes(wanted);
  }
}

filter.addEventListener("input", applyFilter);
problemsOnly.addEventListener("change", applyFilter);

poll(async () => {
  const later = await getFragment({ after: lines.rows[0]?.dataset.number });
  lines.prepend(...find("#lines", HTMLTableSectionElement, later).rows);
  while (lines.rows.length > MOST_LINES) {
    lines.deleteRow(-1);
  }
  applyFilter();
}, 1000);
