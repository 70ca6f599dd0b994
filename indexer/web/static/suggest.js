// Highlights the evidence of the chosen heading, and copies the result.

const literal = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

// Text nodes and elements, with what the pattern's one group matches wrapped in a tag.
function wrapped(text, pattern, tag, inner = (part) => [part]) {
  return (pattern ? text.split(pattern) : [text]).flatMap((part, place) => {
    if (place % 2 === 0) return inner(part);
    const element = document.createElement(tag);
    element.append(...inner(part));
    return [element];
  });
}

function highlight() {
  const { sentence, words } = document.querySelector(".heading[open]")?.dataset ?? {};
  const spelled = words && words.split("|").map((phrase) => literal(phrase).replaceAll(" ", "\\W+"));
  const anyWord = spelled && new RegExp(`\\b(${spelled.sort((a, b) => b.length - a.length).join("|")})\\b`, "i");
  const theSentence = sentence && new RegExp(`(${literal(sentence.trim())})`);
  for (const element of document.querySelectorAll(".evidence")) {
    element.replaceChildren(...wrapped(element.textContent, theSentence, "span", (part) => wrapped(part, anyWord, "mark")));
  }
}

for (const heading of document.querySelectorAll(".heading")) heading.addEventListener("toggle", highlight);

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const said = document.querySelector("output");
    try {
      await navigator.clipboard.writeText(button.dataset.copy);
      said.textContent = "Copied";
    } catch {
      said.textContent = button.dataset.copy; // browsers keep the clipboard from pages on plain HTTP
    }
  });
}
