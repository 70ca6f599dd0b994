// Shows where a text speaks for the chosen heading: beside the heading, and in the text itself.

const AROUND = 120; // characters of an excerpt on each side of a word

// It matches the words of a phrase, whatever stands between them.
const patternOf = (phrase) => phrase.trim().split(/\s+/).map(RegExp.escape).join("\\W+");

// Text nodes and elements, with what the pattern's one group matches wrapped in an element.
function wrapped(text, pattern, make, inner = (part) => [part]) {
  return (pattern ? text.split(pattern) : [text]).flatMap((part, place) => {
    if (place % 2 === 0) return inner(part);
    const element = make();
    element.append(...inner(part));
    return [element];
  });
}

function marked(text, theSentence, anyWord) {
  const nodes = document.createDocumentFragment();
  const sentence = () => Object.assign(document.createElement("span"), { className: "sentence" });
  const words = (part) => wrapped(part, anyWord, () => document.createElement("mark"));
  for (const node of wrapped(text, theSentence, sentence, words)) nodes.append(node);
  return nodes;
}

function excerpt(text, anyWord) {
  const at = anyWord ? text.search(anyWord) : -1;
  return at < 0 ? "" : `…${text.slice(Math.max(at - AROUND, 0), at + AROUND)}…`;
}

export function showEvidence() {
  const chosen = document.querySelector(".why[open]");
  const { sentence, words } = chosen?.dataset ?? {};
  const phrases = words ? words.split("|").toSorted((a, b) => b.length - a.length) : [];
  const anyWord = words && new RegExp(`\\b(${phrases.map(patternOf).join("|")})\\b`, "i");
  const theSentence = sentence && new RegExp(`(${patternOf(sentence)})`);
  const parts = [...document.querySelectorAll(".evidence")];
  for (const part of parts) part.replaceChildren(marked(part.textContent, theSentence, anyWord));
  if (!chosen) return;

  const quoted = sentence || excerpt(parts.map((part) => part.textContent).join(" "), anyWord);
  const quote = chosen.querySelector("blockquote");
  quote.replaceChildren(quoted ? marked(quoted, theSentence, anyWord) : "The text does not name it.");
  quote.scrollIntoView({ block: "nearest" });
  // Only the pane of the text moves, so that the list stays where it is.
  const pane = document.querySelector(".beside");
  const first = pane.querySelector(".sentence") ?? pane.querySelector("mark");
  if (first) pane.scrollTop += first.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
}
