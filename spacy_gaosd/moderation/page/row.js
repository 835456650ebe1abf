// Drawing one row. Users' text only ever goes into text nodes.

const FOLD_CHARACTERS = 700, FOLD_LINES = 8, FOLD_MARKS = 6, FOLD_MATCHES = 3, CONTEXT = 50;
const FOLD_CELLS = 6, FOLD_CELL = 100;
const MOST_TO_MARK = 20000;
const DECIDED = { keep: "kept", remove: "removed", skip: "skipped" };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

const isLong = text => text.length > FOLD_CHARACTERS || text.split(/[\n\r]+?/, FOLD_LINES + 1).length > FOLD_LINES;

// Saved offsets count code points, as Python does. A browser's strings count UTF-16 units.
function inUnits(text, spans) {
  if (!spans.length) return [];
  const places = [0];
  for (const letter of text) places.push(places.at(-1) + letter.length);
  return spans.map(([start, end, type = "other", score]) => ({ start: places[start], end: places[end], type, score }));
}

// The worst span of each kind comes first, so that many insults cannot hide one threat.
function worstFirst(spans) {
  const sorted = spans.toSorted((a, b) => (b.score ?? 1) - (a.score ?? 1));
  return [...new Set([...Array.from(Map.groupBy(sorted, span => span.type).values(), own => own[0]), ...sorted])];
}

// The ranges that a folded text shows: its start, and what is around its worst marks and first matches.
function chooseExcerpts(text, spans, matches) {
  const picked = [...matches.slice(0, FOLD_MATCHES), ...worstFirst(spans).slice(0, FOLD_MARKS)];
  const around = picked.map(({ start, end }) => [start - CONTEXT, Math.min(end, start + 4 * CONTEXT) + CONTEXT]);
  // An emoji takes two units, and must not be cut between them.
  const inText = place => Math.max(0, Math.min(text.length, place + (text.codePointAt(place - 1) > 0xffff)));
  return [[0, FOLD_CELL], ...around].map(bounds => bounds.map(inText));
}

function drawMark({ type, score }) {
  const mark = element("mark", { className: type });
  mark.dataset.type = score ? type.replace("_", " ") : "your mark";
  if (score) mark.title = `Score ${score.toFixed(2)}`;
  mark.style.setProperty("--score", score ?? 1);
  return mark;
}

function drawText(text, spans, matches, isFolded) {
  const excerpts = isFolded ? chooseExcerpts(text, spans, matches) : [[0, text.length]];
  const isMatch = new Uint8Array(text.length), spanAt = new Map(spans.map(span => [span.start, span]));
  for (const { start, end } of matches) isMatch.fill(1, start, end);
  const bounds = [...spans, ...matches].flatMap(({ start, end }) => [start, end]);
  const edges = [...new Set([text.length, ...excerpts.flat(), ...bounds])].sort((a, b) => a - b);
  const whole = document.createDocumentFragment();
  let span, mark, wasShown = true;
  for (let index = 0; index + 1 < edges.length; index++) {
    const start = edges[index], stretch = text.slice(start, edges[index + 1]);
    if (!span || start >= span.end) [span, mark] = [spanAt.get(start), null];
    const isShown = excerpts.some(([first, stop]) => first <= start && start < stop);
    if (isShown) {
      const holder = span ? mark ??= whole.appendChild(drawMark(span)) : whole;
      holder.append(isMatch[start] ? element("span", { className: "found" }, stretch) : stretch);
    } else if (wasShown) {
      whole.append(" […] ");
      mark = null;
    }
    wasShown = isShown;
  }
  return whole;
}

// Folded, a row shows its first cells and those that the search found.
function drawCells({ number, cells }, terms, isFolded) {
  const drawn = cells.flatMap(([name, cell], index) => {
    const matches = findMatches(cell, terms, name);
    if (isFolded && index >= FOLD_CELLS && !matches.length) return [];
    return element("span", {}, element("bdi", {}, name), ": ", element("bdi", {}, drawText(cell, [], matches, isFolded)));
  });
  if (drawn.length < cells.length) drawn.push(element("span", {}, `and ${cells.length - drawn.length} more`));
  return [element("span", {}, `row ${number}`), ...drawn.flatMap(one => [" ", one])];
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

function drawDecision(item, decision) {
  const { label, theirs } = item.decision = decision;
  item.dataset.decision = label ?? "";
  item.querySelector(".conflict").textContent = isConflict(decision) ? `${DECIDED[theirs.label]} in an import` : "";
  item.querySelector(".decided").textContent = DECIDED[label] ?? "";
  for (const name of LABELS) item.querySelector(`[data-do=${name}]`).ariaPressed = String(name === label);
}

function drawRow(item, row, decision, { terms, blurs }) {
  const part = selector => item.querySelector(selector);
  const spans = inUnits(row.text, decision.spans ?? row.spans);
  const canFold = isLong(row.text) || row.cells.length > FOLD_CELLS || row.cells.some(([, cell]) => cell.length > FOLD_CELL);
  const canBlur = blurs && (row.flagged || row.spans.length > 0);
  const isClosed = !row.isOpen && !row.isMarking, isFolded = isClosed && canFold;
  item.classList.toggle("folded", isFolded && isLong(row.text));
  item.classList.toggle("blurred", isClosed && canBlur);

  part(".score b").textContent = row.score?.toFixed(2) ?? "";
  part(".status").textContent = [row.flagged && "flagged", row.status].filter(Boolean).join(", ");
  part(".text").replaceChildren(row.isMarking
    ? drawWords(row.text, spans)
    : drawText(row.text, spans, findMatches(row.text, terms), isFolded && isLong(row.text)));
  part(".cells").replaceChildren(...drawCells(row, terms, isFolded));
  Object.assign(part("[data-do=open]"), { hidden: !canFold && !canBlur, textContent: row.isOpen ? "Close" : "Open" });
  Object.assign(part("[data-do=mark]"), { hidden: row.text.length > MOST_TO_MARK, ariaPressed: String(!!row.isMarking) });
  drawDecision(item, decision);
}
