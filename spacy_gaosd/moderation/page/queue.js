// The list, its filters, and what each key and button does. Only the rows scrolled to are drawn.

const ROWS_AT_ONCE = 60;
const KEYS = { k: "keep", r: "remove", s: "skip", m: "mark", o: "open" };

const byId = id => document.getElementById(id);
const queue = JSON.parse(byId("data").textContent);
const columns = [...new Set(queue.rows.flatMap(row => row.cells.map(([name]) => name)))];
const [list, scroller] = [byId("rows"), document.querySelector("main")];
const decisions = new Decisions(queue, showDecisions);
const number = count => count.toLocaleString("en");
const say = message => { byId("message").textContent = message; };
const isWaiting = ({ id }) => !decisions.get(id).label || isConflict(decisions.get(id));
// When the list is done, no key decides until the moderator picks a row.
let shown = [], current = 0, isDone = false, least = 0, view = {};

function filter() {
  const [kind, decision] = [byId("kind").value, byId("decision").value];
  const isFlaggedOnly = byId("flagged").checked;
  const isWanted = own => decision === "conflict" ? isConflict(own) : (own.label ?? "none") === decision;
  view = { terms: parseSearch(byId("search").value, queue.rows, columns), blurs: byId("blur").checked };
  shown = queue.rows.filter(row =>
    (row.score ?? 1) >= least &&
    (!isFlaggedOnly || row.flagged) &&
    (!kind || row.kinds.includes(kind)) &&
    (!decision || isWanted(decisions.get(row.id))) &&
    matchesAll(row, view.terms));
  byId("value").textContent = least.toFixed(2);
  byId("shown").textContent = `${number(shown.length)} of ${number(queue.rows.length)} shown`;
  // With no row, a hint about a column's value would speak of rows that are not there.
  byId("hint").textContent = view.terms.find(term => term.hint && (shown.length || !term.column))?.hint ?? "";
  setDone(false);
  list.replaceChildren();
  drawUpTo(ROWS_AT_ONCE);
  scroller.scrollTop = current = 0;
  list.firstChild?.classList.add("current");
}

function drawUpTo(count) {
  for (let index = list.childElementCount; index < Math.min(count, shown.length); index++) {
    list.append(Object.assign(byId("row").content.firstElementChild.cloneNode(true), { value: index }));
    redraw(index, list.lastChild);
  }
}

function redraw(index, item = list.children[index]) {
  drawRow(item, shown[index], decisions.get(shown[index].id), view);
}

function setDone(value) {
  if (value) {
    const above = shown.filter(isWaiting).length;
    say(above ? `The list is done to its end. Undecided above: ${number(above)}.` : "The list is done.");
  } else if (isDone) say("");
  isDone = value;
  list.children[current]?.classList.toggle("current", !isDone);
}

function select(index) {
  list.children[current].classList.remove("current");
  current = index;
  setDone(false);
}

function moveTo(index, { scrolls = true } = {}) {
  if (!shown[index]) return;
  drawUpTo(index + 1);
  select(index);
  const item = list.children[index];
  item.focus({ preventScroll: true });
  if (scrolls) item.scrollIntoView({ block: item.offsetHeight > scroller.clientHeight ? "start" : "nearest" });
}

function showDecisions() {
  const left = queue.rows.filter(row => !decisions.get(row.id).label).length;
  const skipped = queue.rows.filter(row => decisions.get(row.id).label === "skip").length;
  byId("left").textContent = `${number(left)} left${skipped ? `, ${number(skipped)} skipped` : ""}`;
  const conflicts = queue.rows.filter(row => isConflict(decisions.get(row.id))).length;
  Object.assign(byId("conflicts"), { hidden: !conflicts, textContent: `Conflicts: ${number(conflicts)}` });
  byId("undo").disabled = !decisions.canUndo;
  byId("unsaved").hidden = decisions.isStored;
  byId("free").hidden = decisions.isStored || !decisions.otherQueuesKeys.length;
  for (const item of list.children) {
    const row = shown[item.value], decision = decisions.get(row.id);
    // Drawing the words again would take the focus from the one that was just pressed.
    if (row.isMarking) drawDecision(item, decision);
    else if (JSON.stringify(item.decision) !== JSON.stringify(decision)) redraw(item.value, item);
  }
}

// A decided row stays in its place, so that the next tap cannot land on another comment.
function act(action, options) {
  const row = shown[current];
  if (!row) return;
  if (LABELS.includes(action)) {
    row.isMarking = false;
    decisions.decide(row.id, { label: action });
    const next = shown.findIndex((other, index) => index > current && isWaiting(other));
    moveTo(next < 0 ? current : next, options);
    setDone(next < 0);
    return;
  }
  if (action === "open") row.isOpen = !row.isOpen;
  else row.isMarking = !row.isMarking && row.text.length <= MOST_TO_MARK;
  redraw(current);
  (list.children[current].querySelector(".word") ?? list.children[current]).focus();
}

function undo() {
  if (!decisions.canUndo) return;
  const id = decisions.undo();
  if (id === undefined) return say("Not undone: another tab has changed that decision since.");
  if (!shown.some(row => row.id === id)) filter();
  const index = shown.findIndex(row => row.id === id);
  moveTo(index);
  if (index >= 0) redraw(index);
  else say("Undone, in a row that the filters hide.");
}

list.addEventListener("click", ({ target }) => {
  const item = target.closest("li");
  if (!item) return;
  moveTo(item.value, { scrolls: false });
  if (target.matches(".word")) {
    target.ariaPressed = String(target.ariaPressed !== "true");
    decisions.decide(shown[current].id, { spans: readWords(target.parentNode) });
    target.focus();
  } else if (target.dataset.do) act(target.dataset.do, { scrolls: false });
  else if (target.closest(".blurred :is(.text, .cells)")) act("open");
});

// The keys act on the row that has the focus, also when Tab has moved it.
list.addEventListener("focusin", ({ target }) => {
  if (target !== list.children[current]) select(target.closest("li").value);
});

// On a keyboard for another alphabet, a key means the Latin letter that is in its place.
function letterOf({ key, code }) {
  const isOtherAlphabet = /^[\p{L}\p{M}]+$/u.test(key) && !/\p{sc=Latin}/u.test(key) || key === "Process";
  return (isOtherAlphabet ? code.replace("Key", "") : key).toLowerCase();
}

function pressKey(action) {
  if (isDone && LABELS.includes(action)) setDone(true);
  else if (isInSight()) act(action);
  else moveToFirstInSight();
}

addEventListener("keydown", event => {
  const { key, target } = event, letter = letterOf(event);
  if (target.id === "search" && ["Enter", "ArrowDown"].includes(key)) moveTo(current);
  else if (target.matches("#search, select") || event.altKey) return;
  else if (event.ctrlKey || event.metaKey ? letter === "z" && !event.shiftKey : letter === "u") undo();
  else if (event.ctrlKey || event.metaKey || target.id === "threshold" && key.startsWith("Arrow")) return;
  else if (key === "ArrowDown") moveTo(current + 1);
  else if (key === "ArrowUp") moveTo(isDone ? current : current - 1);
  else if (key === "/" || event.code === "Slash") byId("search").focus();
  // A key that is held down must not decide on comments that nobody has read.
  else if (KEYS[letter] && !event.repeat) pressKey(KEYS[letter]);
  else return;
  event.preventDefault();
});

function isInSight(item = list.children[current]) {
  const [own, frame] = [item, scroller].map(one => one?.getBoundingClientRect());
  return own && own.bottom > frame.top && own.top < frame.bottom;
}

function moveToFirstInSight() {
  moveTo(Array.from(list.children).findIndex(item => isInSight(item)));
}

for (const id of ["search", "kind", "decision", "flagged"]) {
  byId(id).addEventListener(byId(id).matches("select") ? "change" : "input", filter);
}
function showFrom(score) {
  // The slider moves in hundredths, and the saved threshold may lie between two.
  byId("threshold").value = least = score;
  filter();
}
byId("threshold").oninput = ({ target }) => showFrom(target.valueAsNumber);
byId("reset").onclick = () => showFrom(queue.threshold);
byId("conflicts").onclick = () => {
  byId("decision").value = "conflict";
  byId("search").value = byId("kind").value = "";
  byId("flagged").checked = false;
  showFrom(0);
  moveTo(0);
};
byId("blur").onchange = ({ target }) => {
  decisions.remember("blur", view.blurs = target.checked);
  for (const item of list.children) redraw(item.value, item);
};
byId("toggle").onclick = ({ target }) => { target.ariaExpanded = String(target.ariaExpanded !== "true"); };
byId("undo").onclick = undo;
byId("free").onclick = () => confirm("Delete the decisions that other queues have stored here?") && decisions.makeRoom();
byId("export").onclick = () => {
  const href = URL.createObjectURL(new Blob([writeCsv(queue, decisions)], { type: "text/csv" }));
  element("a", { href, download: "decisions.csv" }).click();
  decisions.hasUnsaved = false;
};
byId("import").onclick = () => byId("file").click();
byId("file").onchange = async ({ target }) => {
  if (!target.files.length) return;
  const message = importCsv(await target.files[0].text(), queue, decisions);
  target.value = "";
  filter();
  moveToFirstWaiting();
  say(message);
};
addEventListener("beforeunload", event => decisions.hasUnsaved && event.preventDefault());
new IntersectionObserver(() => drawUpTo(list.childElementCount + ROWS_AT_ONCE), { root: scroller, rootMargin: "1000px" })
  .observe(byId("end"));

function moveToFirstWaiting() {
  // Far down the list, finding the place would mean drawing all that is above it.
  if (shown.findIndex(isWaiting) > 10 * ROWS_AT_ONCE && shown.some(row => !decisions.get(row.id).label)) {
    byId("decision").value = "none";
    filter();
  }
  const next = shown.findIndex(isWaiting);
  moveTo(Math.max(0, next));
  setDone(next < 0 && shown.length > 0);
}

// After a browser has put back, or cleared, what the controls held.
addEventListener("pageshow", () => {
  byId("blur").checked = decisions.setting("blur");
  showFrom(byId("threshold").valueAsNumber);
  showDecisions();
  moveToFirstWaiting();
});
