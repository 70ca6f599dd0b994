// What suggesting and reviewing share: a heading's subheadings and major flag, and the look-up that adds one.

import { ask } from "./requests.js";

const TYPING_PAUSE = 200; // milliseconds

export function fieldOf(row) {
  return {
    ui: row.dataset.ui,
    major: row.querySelector("[name=major]").checked,
    qualifiers: [...row.querySelectorAll("[name=qualifier]:checked")].map((box) => box.value),
  };
}

// Ticks these subheadings too, and lists all that are ticked.
export function withQualifiers(row, qualifiers = []) {
  for (const box of row.querySelectorAll("[name=qualifier]")) box.checked ||= qualifiers.includes(box.value);
  row.querySelector(".chosen")?.replaceChildren(fieldOf(row).qualifiers.join(", ") || "none");
  return row;
}

document.addEventListener("change", ({ target }) => {
  if (target.name === "qualifier") withQualifiers(target.closest(".heading"));
});

function choice({ name }) {
  const item = document.createElement("li");
  item.append(Object.assign(document.createElement("button"), { value: name, textContent: name }));
  return item;
}

// `add` is given the name that was typed or chosen, and may throw.
export function enableLookup(form, add) {
  const [input, choices, problem] = ["input", "ul", ".problem"].map((part) => form.querySelector(part));
  let pause;

  async function offer() {
    const prefix = input.value;
    const { result } = await (await ask(`/reconcile/suggest?${new URLSearchParams({ prefix })}`)).json();
    if (input.value === prefix) choices.replaceChildren(...(prefix ? result : []).map(choice));
  }

  input.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(() => offer().catch((error) => (problem.textContent = `No look-up: ${error.message}`)), TYPING_PAUSE);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await add(event.submitter?.value || input.value);
      input.value = problem.textContent = "";
      input.focus();
      choices.replaceChildren();
    } catch (error) {
      problem.textContent = `Not added: ${error.message}`;
    }
  });
}
