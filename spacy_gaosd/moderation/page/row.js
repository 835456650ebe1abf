// Drawing one row. Users' text only ever goes into text nodes.

const FOLD_CHARACTERS = 700, FOLD_LINES = 8, FOLD_STRETCHES = 15, CONTEXT = 110;
const MOST_TO_MARK = 20000;
const DECIDED = { keep: "kept", remove: "removed", skip: "skipped" };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

const shorten = text => text.length <= 3 * CONTEXT ? text : `${text.slice(0, CONTEXT)} […] ${text.slice(-CONTEXT)}`;
const isLong = text => text.length > FOLD_CHARACTERS || text.split(/[\n\r]+?/, FOLD_LINES + 1).length > FOLD_LINES;

// Saved offsets count code points, as Python does. A browser's strings count UTF-16 units.
function inUnits(text, spans) {
  if (!spans.length) return [];
  const places = [0];
  for (const letter of text) places.push(places.at(-1) + letter.length);
  return spans.map(([start, end, type = "other", score]) => ({ start: places[start], end: places[end], type, score }));
}

// Folded, a text shows its first marks and matches, and what is around them.
function drawText(text, spans, matches, isFolded) {
  const isMatch = new Uint8Array(text.length), spanAt = new Map(spans.map(span => [span.start, span]));
  for (const { start, end } of matches) isMatch.fill(1, start, end);
  const edges = [...new Set([0, text.length, ...[...spans, ...matches].flatMap(({ start, end }) => [start, end])])]
    .sort((a, b) => a - b);
  const whole = document.createDocumentFragment();
  let holder = whole, holderEnd = 0;
  for (let index = 0; index + 1 < edges.length; index++) {
    const start = edges[index], span = spanAt.get(start);
    if (start >= holderEnd) holder = whole;
    if (isFolded && index >= FOLD_STRETCHES) {
      whole.append(" […]");
      break;
    }
    if (span) {
      holder = whole.appendChild(element("mark", { className: span.type }));
      holderEnd = span.end;
      holder.dataset.type = span.score ? span.type.replace("_", " ") : "your mark";
      if (span.score) holder.title = `Score ${span.score.toFixed(2)}`;
      holder.style.setProperty("--score", span.score ?? 1);
    }
    const stretch = text.slice(start, edges[index + 1]), shown = isFolded ? shorten(stretch) : stretch;
    holder.append(isMatch[start] ? element("span", { className: "found" }, shown) : shown);
  }
  return whole;
}

// Each word is a button that marks it or clears it.
function drawWords(text, spans) {
  const whole = document.createDocumentFragment();
  for (const { segment, index } of new Intl.Segmenter("en", { granularity: "word" }).segment(text)) {
    const isMarked = spans.some(({ start, end }) => start < index + segment.length && index < end);
    const ariaPressed = String(isMarked);
    whole.append(segment.trim() ? element("button", { type: "button", className: "word", ariaPressed }, segment) : segment);
  }
  return whole;
}

// The spans of a text that drawWords drew. Marked words with only space between them are one.
function readWords(paragraph) {
  const spans = [];
  let place = 0, isRunning = false;
  for (const node of paragraph.childNodes) {
    const end = place + Array.from(node.textContent).length;
    if (node.ariaPressed === "true") spans.push([isRunning ? spans.pop()[0] : place, end]);
    if (node.ariaPressed) isRunning = node.ariaPressed === "true";
    place = end;
  }
  return spans;
}

function drawDecision(item, { label }) {
  item.dataset.decision = label ?? "";
  item.querySelector(".decided").textContent = DECIDED[label] ?? "";
  for (const name of LABELS) item.querySelector(`[data-do=${name}]`).ariaPressed = String(name === label);
}

function drawRow(item, row, decision, { terms, blurs }) {
  const part = selector => item.querySelector(selector);
  const spans = inUnits(row.text, decision.spans ?? row.spans);
  const canFold = isLong(row.text) || row.cells.some(([, cell]) => shorten(cell) !== cell);
  const canBlur = blurs && (row.flagged || row.spans.length > 0);
  const isClosed = !row.isOpen && !row.isMarking, isFolded = isClosed && canFold;
  item.classList.toggle("folded", isFolded);
  item.classList.toggle("blurred", isClosed && canBlur);

  part(".score b").textContent = row.score?.toFixed(2) ?? "";
  part(".status").textContent = [row.flagged && "flagged", row.status].filter(Boolean).join(", ");
  part(".text").replaceChildren(row.isMarking
    ? drawWords(row.text, spans)
    : drawText(row.text, spans, findMatches(row.text, terms), isFolded && isLong(row.text)));
  part(".cells").replaceChildren(element("span", {}, `row ${row.number}`));
  for (const [name, cell] of row.cells) {
    const value = element("bdi", {}, drawText(cell, [], findMatches(cell, terms, name), isFolded));
    part(".cells").append(" ", element("span", {}, element("bdi", {}, name), ": ", value));
  }
  Object.assign(part("[data-do=open]"), { hidden: !canFold && !canBlur, textContent: row.isOpen ? "Close" : "Open" });
  Object.assign(part("[data-do=mark]"), { hidden: row.text.length > MOST_TO_MARK, ariaPressed: String(!!row.isMarking) });
  drawDecision(item, decision);
}
