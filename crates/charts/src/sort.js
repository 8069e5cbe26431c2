// Sorts a table by the clicked heading. Cells without a number come last in both directions.
const collator = new Intl.Collator(undefined, { numeric: true });
for (const heading of document.querySelectorAll(".table th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const numeric = heading.classList.contains("n");
    const order = heading.getAttribute("aria-sort");
    const descending = order ? order === "ascending" : numeric;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

    const keyed = Array.from(body.rows, (row) => {
      const cell = row.cells[heading.cellIndex];
      const text = cell?.dataset.key ?? cell?.textContent ?? "";
      return { row, key: numeric ? parseFloat(text.replaceAll("−", "-")) : text };
    });
    const compare = numeric ? (a, b) => a - b : collator.compare;
    keyed.sort((a, b) =>
      Number.isNaN(a.key) - Number.isNaN(b.key) || (descending ? -1 : 1) * compare(a.key, b.key));
    body.replaceChildren();
    for (const { row } of keyed) body.append(row);
  });
}
