const [comment, key, keyField, verdict, marked, scores] =
  ["comment", "key", "key-field", "verdict", "marked", "scores"].map(id => document.getElementById(id));
const PAUSE_MS = 200;
const REASONS = {
  empty: "",
  too_long: "Not scored: it is too long.",
  unsupported_language: "Not scored: the model has not learnt this language.",
  failed: "Not scored: the model failed on it.",
};
let timer, latest = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function stretches({ text, spans }) {
  // Offsets count code points.
  const characters = Array.from(text), parts = [];
  let done = 0;
  for (const span of spans) {
    const mark = element("mark", {}, span.text);
    mark.dataset.type = span.type.replace("_", " ");
    parts.push(characters.slice(done, span.start).join(""), mark);
    done = span.end;
  }
  return [...parts, characters.slice(done).join("")];
}

function scoreRow([label, value]) {
  const name = label.replace("_", " ");
  return element("tr", {},
    element("th", { scope: "row" }, name),
    element("td", {}, value.toFixed(2)),
    element("td", {}, element("progress", { value, ariaLabel: name })));
}

function show(message, result) {
  verdict.textContent = message;
  marked.replaceChildren(...(result ? stretches(result) : []));
  scores.replaceChildren(...Object.entries(result?.scores ?? {}).map(scoreRow));
}

async function ask() {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${key.value}` };
  try {
    const body = JSON.stringify({ texts: [comment.value] });
    return await (await fetch("v1/analyze", { method: "POST", headers, body })).json();
  } catch {
    return { error: { message: "The server did not answer." } };
  }
}

async function update() {
  const turn = ++latest, { error, results: [result] = [] } = await ask();
  if (turn !== latest) return;
  if (error?.code === 401) keyField.hidden = false;
  if (error) show(error.message);
  else if (result.flagged) show("Flagged", result);
  else if (result.status === "ok") show("Not flagged", result);
  else show(REASONS[result.status]);
}

for (const field of [comment, key]) {
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, PAUSE_MS);
  });
}
