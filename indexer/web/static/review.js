// Accepts and rejects suggestions, from the keyboard too.

const rows = [...document.querySelectorAll(".pending")];
const token = document.querySelector("#token");
const said = document.querySelector("output");

async function decide(row, accepted) {
  const { catalogue, record, ui } = row.dataset;
  const response = await fetch("/v1/decisions", {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${token.value.trim()}` },
    body: JSON.stringify({ catalogue, record_id: record, ui, accepted }),
  }).catch(() => null);
  said.textContent = response?.ok ? "" : `Not saved: ${response ? (await response.json()).detail : "no connection"}`;
  if (!response?.ok) return token.focus();
  sessionStorage.token = token.value;
  row.dataset.decision = accepted ? "accept" : "reject";
}

function move(row, step) {
  (rows[Math.max(rows.indexOf(row) + step, 0)] ?? document.querySelector("#more")).focus();
}

for (const row of rows) {
  row.addEventListener("click", ({ target }) => target.value && decide(row, target.value === "accept"));
  row.addEventListener("keydown", (event) => {
    const step = { a: 1, r: 1, j: 1, arrowdown: 1, k: -1, arrowup: -1 }[event.key.toLowerCase()];
    if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (/^[ar]$/i.test(event.key)) decide(row, event.key.toLowerCase() === "a");
    move(row, step);
  });
}

if (token) {
  token.value = sessionStorage.token ?? "";
  token.form.addEventListener("submit", (event) => {
    event.preventDefault();
    rows.find((row) => !row.dataset.decision)?.focus();
  });
  (token.value ? rows[0] : token).focus();
}
