// Sorting and finding in tables. Text only ever enters a page as text nodes.

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Unknown values come last in both directions.
export function compare(left, right, descending) {
  if (Number.isNaN(left) || Number.isNaN(right)) return Number.isNaN(left) - Number.isNaN(right);
  const order = typeof left === "string" ? left.localeCompare(right, "en", { numeric: true }) : left - right;
  return descending ? -order : order;
}

export function markSorted(headings, sorted, descending) {
  for (const heading of headings) heading.removeAttribute("aria-sort");
  sorted.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

export function makeSortButton(heading, onPress) {
  const button = element("button", { type: "button" }, ...heading.childNodes);
  button.addEventListener("click", onPress);
  heading.append(button);
}

function makeSortable(table) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    if (!table.querySelector(`tbody tr > :nth-child(${column + 1}):not(:has(.span))`)) return;
    makeSortButton(heading, () => {
      const descending = heading.getAttribute("aria-sort") === "ascending";
      const valueOf = heading.matches(".text") ? String : (text) => parseFloat(text.replaceAll(",", ""));
      const rows = [...table.tBodies[0].rows].map((row) => ({ row, value: valueOf(row.cells[column].textContent) }));
      rows.sort((left, right) => compare(left.value, right.value, descending));
      table.tBodies[0].replaceChildren(...rows.map(({ row }) => row));
      markSorted(headings, heading, descending);
    });
  });
}

export function enhanceTables() {
  document.querySelectorAll("table.sortable").forEach(makeSortable);
  document.querySelector("input#find")?.addEventListener("input", ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const row of document.querySelectorAll("table.sortable tbody tr")) {
      row.hidden = !row.textContent.toLowerCase().includes(wanted);
    }
  });
}
