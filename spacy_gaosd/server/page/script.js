const [comment, key, keyField, verdict, advice, retry, marked, scores] =
  ["comment", "key", "key-field", "verdict", "advice", "retry", "marked", "scores"].map(id => document.getElementById(id));
const PAUSE_MS = 200, PATIENCE_SECONDS = 10;
let timer, asking = new AbortController(), server;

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

function show(message, { hint = "", result, canRetry = false } = {}) {
  verdict.textContent = message;
  advice.textContent = hint;
  retry.hidden = !canRetry;
  marked.replaceChildren(...(result ? stretches(result) : []));
  scores.replaceChildren(...Object.entries(result?.scores ?? {}).map(scoreRow));
}

function explainFlag({ flagged, scores: { toxic } }) {
  const threshold = server.flag_threshold, digits = Math.abs(toxic - threshold) < 0.01 ? 4 : 2;
  const reason = flagged === toxic > threshold
    ? "To move that threshold, run gaosd calibrate."
    : "Here a kind's own threshold decided, or that of another language's pipeline.";
  return `Its toxic score is ${toxic.toFixed(digits)}. The flag is for scores above ${threshold.toFixed(digits)}. ${reason}`;
}

function showResult(result) {
  const { flagged, status } = result, names = new Intl.DisplayNames("en", { type: "language" });
  if (flagged || status === "ok") show(flagged ? "Flagged" : "Not flagged", { result, hint: explainFlag(result) });
  else if (status === "empty") show("");
  else if (status === "too_long") {
    show("Not scored: it is too long.", { hint: `Cut it to ${server.longest_text.toLocaleString("en")} characters.` });
  } else if (status === "unsupported_language") {
    const hint = `It knows ${server.languages.map(code => names.of(code)).join(", ")}. To score the others too, serve with --any-language.`;
    show("Not scored: the model has not learnt this language.", { hint });
  } else show("Not scored: the model failed on it.", { canRetry: true });
}

// A proxy's errors come in any shape. Only ours repeat their status.
async function request(path, options) {
  const response = await fetch(path, options), content = await response.json().catch(() => null);
  if (response.ok && (content?.results || content?.labels)) return content;
  const isOurs = content?.error?.code === response.status;
  const reason = isOurs ? content.error.message : `The server, or a proxy before it, answered ${response.status} with no result.`;
  throw { status: response.status, reason };
}

async function update() {
  const own = asking, signal = AbortSignal.any([own.signal, AbortSignal.timeout(1000 * PATIENCE_SECONDS)]);
  // A browser refuses to send a header with a curly quote in it.
  const sentKey = key.value.trim().replace(/[^ -~]/g, "?");
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${sentKey}` };
  try {
    const body = JSON.stringify({ texts: [comment.value] });
    const { results: [result] } = await request("v1/analyze", { method: "POST", headers, body, signal });
    server ??= await request("health", { signal });
    if (own === asking) showResult(result);
  } catch ({ status, reason }) {
    if (own !== asking) return;
    if (status === 401) {
      keyField.hidden = false;
      const hasOddLetter = sentKey !== key.value.trim();
      show(reason, { hint: hasOddLetter ? "It has a character that no key has, such as a curly quote." : "Paste the key that the server was started with." });
    } else if (signal.aborted) show(`The server did not answer within ${PATIENCE_SECONDS} seconds.`, { canRetry: true });
    else show(reason ?? "The server did not answer.", { canRetry: status !== 413 });
  }
}

// The last result goes at once, so that it never stands under another comment.
function startOver() {
  clearTimeout(timer);
  asking.abort();
  asking = new AbortController();
  show("", { hint: comment.value ? "Checking…" : "" });
  if (comment.value) timer = setTimeout(update, PAUSE_MS);
}

comment.oninput = key.oninput = retry.onclick = startOver;
// After Back, the browser has put the comment in its field again.
addEventListener("pageshow", startOver);
