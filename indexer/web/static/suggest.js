// Keeps the copies in step with the ticks.

import { showEvidence } from "./evidence.js";
import { enableLookup, fieldOf, withQualifiers } from "./headings.js";
import { ask, fragment } from "./requests.js";

const MEGABYTE = 2 ** 20;

const [form, list, copies, wanted] = ["text", "headings", "copies", "wanted"].map((id) => document.getElementById(id));
let latest; // the request whose answer is to be shown

function say(message) {
  copies.querySelector("output").textContent = message;
}

async function renewCopies() {
  const headings = [...list.querySelectorAll(".heading:has([name=ticked]:checked)")].map((row) => ({
    ...fieldOf(row),
    score: Number(row.dataset.score) || null,
  }));
  // Not history.replaceState, after which Back would forget the text that was posted.
  window.navigation?.updateCurrentEntry({ state: { added: headings.filter(({ score }) => !score) } });
  const request = ask("/copies", { body: { headings, wanted: wanted.value } })
    .then((response) => response.json())
    .catch((error) => ({ marc: "", query: "", problem: `Nothing to copy: ${error.message}` }));
  latest = request;
  const { marc, query, problem } = await request;
  if (request !== latest) return;
  document.getElementById("marc").textContent = marc;
  document.getElementById("query").textContent = query;
  document.getElementById("run").search = new URLSearchParams({ q: query });
  say(problem ?? (headings.length ? "" : "No heading is ticked."));
}

// The row of a heading, which is added if the list lacks it.
async function tickedRow(name) {
  const fresh = await fragment("/added-heading", { name });
  const row = list.querySelector(`[data-ui="${CSS.escape(fresh.dataset.ui)}"]`) ?? list.appendChild(fresh);
  row.querySelector("[name=ticked]").checked = true;
  return withQualifiers(row, fieldOf(fresh).qualifiers);
}

async function add(name) {
  await tickedRow(name);
  await renewCopies();
}

// After Back, a browser puts back the ticks, but not the rows that were added.
async function restore() {
  for (const { ui, major, qualifiers } of window.navigation?.currentEntry.getState()?.added ?? []) {
    withQualifiers(await tickedRow(ui), qualifiers).querySelector("[name=major]").checked = major;
  }
  for (const row of list.children) withQualifiers(row);
  await renewCopies();
}

async function copy(id) {
  await latest;
  const shown = document.getElementById(id);
  if (!shown.textContent) return;
  try {
    await navigator.clipboard.writeText(shown.textContent);
    say("Copied.");
  } catch {
    getSelection().selectAllChildren(shown); // browsers keep the clipboard from pages on plain HTTP
    say("It is selected, for you to copy.");
  }
}

form.elements.file.addEventListener("change", ({ target }) => {
  const most = Number(target.dataset.mostBytes);
  target.setCustomValidity(target.files[0]?.size > most ? `This file is too large: the limit is ${most / MEGABYTE} MB.` : "");
});
form.addEventListener("submit", () => (form.querySelector("output").textContent = "Reading… A whole book can take a minute."));
addEventListener("pagehide", () => (form.querySelector("output").textContent = ""));

if (list) {
  for (const part of [list, wanted]) part.addEventListener("change", renewCopies);
  for (const details of list.querySelectorAll(".why")) details.addEventListener("toggle", showEvidence);
  for (const button of copies.querySelectorAll("[data-copy]")) button.addEventListener("click", () => copy(button.dataset.copy));
  enableLookup(document.querySelector(".lookup"), add);
  addEventListener("pageshow", () => setTimeout(restore));
}
