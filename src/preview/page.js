// Sorts and filters the table.
const search = /** @type {HTMLInputElement} */ (document.querySelector("input"));
const states = /** @type {HTMLSelectElement} */ (document.querySelector("select"));
const counter = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const table = /** @type {HTMLTableSectionElement} */ (document.querySelector("tbody"));
const rows = [...table.rows];

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = `${row.cells[1].dataset.value} ${row.textContent}`.toLowerCase();
    row.hidden = !states.value.includes(row.dataset.state ?? "") || !words.every((word) => text.includes(word));
  }
  counter.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const isName = heading.cellIndex === 1;
  // Numbers start with the largest, since that is where a wrong scale shows.
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : !isName;
  for (const other of document.querySelectorAll("th")) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  rows.sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex].dataset.value);
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    const order = isName ? a.localeCompare(b, undefined, { numeric: true }) : Number(a) - Number(b);
    return descending ? -order : order;
  });
  for (const row of rows) table.append(row);
}

for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));
search.addEventListener("input", filter);
states.addEventListener("change", filter);
filter();
