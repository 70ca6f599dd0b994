// Saves decisions one after another, and shows each as the service then has it.

import { enableLookup, fieldOf, withQualifiers } from "./headings.js";
import { ask, fragment } from "./requests.js";
import { signOut } from "./sign_in.js";

const ACCEPTED = { accept: true, reject: false, undo: null };
const DECISION_KEYS = { a: "accept", r: "reject", u: "undo" };
const STEP_KEYS = { j: 1, arrowdown: 1, k: -1, arrowup: -1 };
const UNAUTHORISED = 401;
const CONFLICT = 409;

const decided = []; // records and UIs, for Ctrl+Z
let saving = Promise.resolve();
let unsent = 0;

const rowOf = (record, ui) => record.querySelector(`[data-ui="${CSS.escape(ui)}"]`);
const keyOf = (record) => ({ catalogue: record.dataset.catalogue, record_id: record.dataset.record });

function enqueue(work) {
  unsent += 1;
  const done = saving.then(work).finally(() => (unsent -= 1));
  saving = done.catch(() => {});
  return done;
}

async function save(record, decision) {
  try {
    await ask("/v1/decisions", { body: { ...keyOf(record), ...decision }, token: localStorage.token });
  } catch (error) {
    if (error.status !== UNAUTHORISED) throw error;
    signOut();
    throw new Error("you are not signed in; see the top of the page");
  }
}

function addToCount(id, step) {
  const shown = document.getElementById(id);
  shown.dataset.count = Number(shown.dataset.count) + step;
  shown.textContent = Number(shown.dataset.count).toLocaleString("en");
}

// Only this heading is drawn anew, since others may hold edits that are not yet decided.
async function refresh(record, ui) {
  const fresh = await fragment("/review/record", keyOf(record));
  const [old, now] = [rowOf(record, ui), rowOf(fresh, ui)];
  const controls = (row) => [...row.querySelectorAll("input, summary, button")];
  const hadFocus = old?.contains(document.activeElement);
  const focused = old && controls(old).indexOf(document.activeElement);
  if (now && old?.querySelector("details[open]")) now.querySelector("details").open = true;
  if (old) old.replaceWith(now ?? "");
  else if (now) record.querySelector(".headings").append(now);
  if (hadFocus) (now ? (controls(now)[focused] ?? now) : record).focus({ preventScroll: true });

  record.querySelector(".written").replaceWith(fresh.querySelector(".written"));
  const finished = Number(fresh.dataset.reviewed) - Number(record.dataset.reviewed); // -1 if it is open again
  record.dataset.reviewed = fresh.dataset.reviewed;
  addToCount("decided", finished);
  addToCount(record.dataset.undecidedView, -finished);
}

function decide(row, verdict) {
  const record = row.closest(".record");
  const field = fieldOf(row);
  if (verdict !== "undo") decided.push([record, field.ui]);
  enqueue(async () => {
    const replaces = (rowOf(record, field.ui) ?? row).dataset.decidedAt || null;
    try {
      await save(record, { ...field, accepted: ACCEPTED[verdict], replaces });
    } catch (error) {
      if (error.status === CONFLICT) await refresh(record, field.ui).catch(() => {});
      return markUnsaved(rowOf(record, field.ui) ?? record, `Not saved: ${error.message}.`);
    }
    await refresh(record, field.ui).catch(() => markUnsaved(rowOf(record, field.ui), "Saved. Reload the page to see it."));
  });
}

function markUnsaved(row, message) {
  row.classList.add("unsaved");
  row.querySelector(".problem").textContent = message;
}

async function add(record, name) {
  const { ui, qualifiers } = fieldOf(await fragment("/added-heading", { name }));
  const listed = rowOf(record, ui);
  if (listed) return decide(withQualifiers(listed, qualifiers), "accept");
  await enqueue(async () => {
    await save(record, { ui, qualifiers, accepted: true, major: false, added: true, replaces: null });
    decided.push([record, ui]);
    await refresh(record, ui);
  });
}

function move(from, step) {
  const stops = [...document.querySelectorAll(".heading, #more")].filter((stop) => stop === from || stop.checkVisibility());
  stops[stops.indexOf(from) + step]?.focus();
}

function skip(record) {
  const [body, button] = [record.querySelector(".body"), record.querySelector(".skip")];
  body.hidden = !body.hidden;
  button.textContent = body.hidden ? "Skipped; show again" : "Skip";
  button.ariaExpanded = String(!body.hidden);
  if (!body.hidden) return;
  const next = record.nextElementSibling;
  (next.querySelector(".body:not([hidden]) .heading") ?? next.querySelector(".skip, #more") ?? button).focus();
}

function onKey(event) {
  const key = event.key.toLowerCase();
  const row = event.target.closest(".heading");
  if (event.target.matches("textarea, select, input:not([type=checkbox])") || event.altKey) return;
  if (event.ctrlKey || event.metaKey) {
    if (key !== "z" || event.repeat || !decided.length) return;
    const last = rowOf(...decided.pop());
    last?.focus();
    if (last) decide(last, "undo");
  } else if (row && key in STEP_KEYS) {
    move(row, STEP_KEYS[key]);
  } else if (key === "j") {
    [...document.querySelectorAll(".heading")].find((one) => one.checkVisibility() && !one.dataset.decision)?.focus();
  } else if (row && key in DECISION_KEYS) {
    if (event.repeat) return; // a key that is held down decides once
    decide(row, DECISION_KEYS[key]);
    if (key !== "u") move(row, 1);
  } else if (row && key === "s" && !event.repeat) {
    skip(row.closest(".record"));
  } else {
    return;
  }
  event.preventDefault();
}

for (const record of document.querySelectorAll(".record")) {
  enableLookup(record.querySelector(".lookup"), (name) => add(record, name));
  record.querySelector(".skip").addEventListener("click", () => skip(record));
  record.querySelector(".headings").addEventListener("click", ({ target }) => {
    if (target.matches("button")) decide(target.closest(".heading"), target.value);
  });
  // What is shown of an accepted heading is what is written, so a change to it is saved at once.
  record.addEventListener("change", ({ target }) => {
    const row = target.closest("[data-decision=accept]");
    if (row) decide(row, "accept");
  });
}
document.addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => {
  if (unsent || document.querySelector(".unsaved")) event.preventDefault();
});
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) location.reload(); // decisions may have changed since
});
