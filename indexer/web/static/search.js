// The search boxes, and the counts of a strategy's lines.

import { ask } from "./requests.js";

const LONGEST_IN_ADDRESS = 2000; // characters of a query

for (const form of document.querySelectorAll("form[action^='/search']")) {
  form.addEventListener("submit", () => (form.method = form.elements.q.value.length > LONGEST_IN_ADDRESS ? "post" : "get"));
  form.elements.q.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
}

// Each line is a search of its own, so the hits do not wait for these.
const table = document.getElementById("lines");
const cells = [...(table?.querySelectorAll("td.count") ?? [])].slice(0, -1);
if (cells.length) {
  const body = { query: table.dataset.query, suggested: table.dataset.suggested === "1", limit: 0 };
  try {
    const { lines } = await (await ask("/v1/search", { body })).json();
    cells.forEach((cell, place) => (cell.textContent = lines[place].hits.toLocaleString("en")));
  } catch (error) {
    table.createCaption().textContent = `The lines could not be counted: ${error.message}.`;
  }
}
