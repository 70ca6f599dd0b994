// The token comes in the fragment of the link that `serve` prints, which no server or log sees, and stays with this origin.

const form = document.getElementById("sign-in");

function keep(token) {
  localStorage.token = token.trim();
  form.hidden = true;
  form.reset();
}

function takeFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  keep(token);
  history.replaceState(null, "", location.pathname + location.search);
}

export function signOut() {
  localStorage.removeItem("token");
  form.hidden = false;
}

form.hidden = Boolean(localStorage.token);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  keep(form.elements.token.value);
  document.querySelector(".unsaved, .heading")?.focus();
});
addEventListener("hashchange", takeFromLink);
takeFromLink();
