// The list, its filters, and what each key and button does. Only the rows scrolled to are drawn.

const ROWS_AT_ONCE = 60;
const KEYS = { k: "keep", r: "remove", s: "skip", m: "mark", o: "open" };

const byId = id => document.getElementById(id);
const queue = JSON.parse(byId("data").textContent);
const columns = [...new Set(queue.rows.flatMap(row => row.cells.map(([name]) => name)))];
const [list, scroller] = [byId("rows"), document.querySelector("main")];
const decisions = new Decisions(queue.scan, showDecisions);
const number = count => count.toLocaleString("en");
let shown = [], current = 0, view = {};

function filter() {
  const [kind, decision] = [byId("kind").value, byId("decision").value];
  const [least, isFlaggedOnly] = [byId("threshold").valueAsNumber, byId("flagged").checked];
  view = { terms: parseSearch(byId("search").value, columns), blurs: byId("blur").checked };
  shown = queue.rows.filter(row =>
    (row.score ?? 1) >= least &&
    (!isFlaggedOnly || row.flagged) &&
    (!kind || row.kinds.includes(kind)) &&
    (!decision || (decisions.get(row.id).label ?? "none") === decision) &&
    matchesAll(row, view.terms));
  byId("value").textContent = least.toFixed(2);
  byId("shown").textContent = `${number(shown.length)} of ${number(queue.rows.length)} shown`;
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

function moveTo(index, { scrolls = true } = {}) {
  if (!shown[index]) return;
  drawUpTo(index + 1);
  list.children[current].classList.remove("current");
  const item = list.children[current = index];
  item.classList.add("current");
  item.focus({ preventScroll: true });
  if (scrolls) item.scrollIntoView({ block: item.offsetHeight > scroller.clientHeight ? "start" : "nearest" });
}

function showDecisions() {
  const left = queue.rows.filter(row => !decisions.get(row.id).label).length;
  const skipped = queue.rows.filter(row => decisions.get(row.id).label === "skip").length;
  byId("left").textContent = `${number(left)} left${skipped ? `, ${number(skipped)} skipped` : ""}`;
  byId("undo").disabled = !decisions.canUndo;
  byId("unsaved").hidden = decisions.isStored;
  byId("free").hidden = decisions.isStored || !decisions.otherScansKeys.length;
  for (const item of list.children) {
    const decision = decisions.get(shown[item.value].id);
    if (item.dataset.decision !== (decision.label ?? "")) redraw(item.value, item);
  }
}

// A decided row stays in its place, so that the next tap cannot land on another comment.
function act(action, options) {
  const row = shown[current];
  if (!row) return;
  if (LABELS.includes(action)) {
    row.isMarking = false;
    decisions.change([[row.id, { ...decisions.get(row.id), label: action }]]);
    redraw(current);
    const next = shown.findIndex((other, index) => index > current && !decisions.get(other.id).label);
    moveTo(next < 0 ? current : next, options);
    return;
  }
  if (action === "open") row.isOpen = !row.isOpen;
  else row.isMarking = !row.isMarking && row.text.length <= MOST_TO_MARK;
  redraw(current);
  (list.children[current].querySelector(".word") ?? list.children[current]).focus();
}

function undo() {
  const id = decisions.undo();
  if (id === undefined) return;
  if (!shown.some(row => row.id === id)) filter();
  const index = shown.findIndex(row => row.id === id);
  moveTo(index);
  if (index >= 0) redraw(index);
  else byId("message").textContent = "Undone, in a row that the filters hide.";
}

list.addEventListener("click", ({ target }) => {
  const item = target.closest("li");
  if (!item) return;
  moveTo(item.value, { scrolls: false });
  if (target.matches(".word")) {
    target.ariaPressed = String(target.ariaPressed !== "true");
    const { id } = shown[current];
    decisions.change([[id, { ...decisions.get(id), spans: readWords(target.parentNode) }]]);
    target.focus();
  } else if (target.dataset.do) act(target.dataset.do, { scrolls: false });
  else if (target.closest(".blurred :is(.text, .cells)")) act("open");
});

addEventListener("keydown", event => {
  const { key, target } = event, letter = key.toLowerCase();
  if (target.id === "search" && ["Enter", "ArrowDown"].includes(key)) moveTo(current);
  else if (target.matches("#search, select") || event.altKey) return;
  else if (event.ctrlKey || event.metaKey ? letter === "z" && !event.shiftKey : letter === "u") undo();
  else if (event.ctrlKey || event.metaKey || target.id === "threshold" && key.startsWith("Arrow")) return;
  else if (key === "ArrowDown" || key === "ArrowUp") moveTo(current + (key === "ArrowDown" ? 1 : -1));
  else if (key === "/") byId("search").focus();
  // A key that is held down must not decide on comments that nobody has read.
  else if (KEYS[letter] && !event.repeat) isInSight() ? act(KEYS[letter]) : moveToFirstInSight();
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

for (const id of ["search", "threshold", "kind", "decision", "flagged"]) {
  byId(id).addEventListener(byId(id).matches("select") ? "change" : "input", filter);
}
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
  byId("message").textContent = importCsv(await target.files[0].text(), queue, decisions);
  target.value = "";
  filter();
};
addEventListener("beforeunload", event => decisions.hasUnsaved && event.preventDefault());
new IntersectionObserver(() => drawUpTo(list.childElementCount + ROWS_AT_ONCE), { root: scroller, rootMargin: "1000px" })
  .observe(byId("end"));

// After a browser has put back, or cleared, what the controls held.
addEventListener("pageshow", () => {
  byId("blur").checked = decisions.setting("blur");
  filter();
  showDecisions();
  // Far down the list, finding the place would mean drawing all that is above it.
  const next = shown.findIndex(row => !decisions.get(row.id).label);
  if (next > 10 * ROWS_AT_ONCE) {
    byId("decision").value = "none";
    filter();
  }
  moveTo(next > 10 * ROWS_AT_ONCE ? 0 : Math.max(0, next));
});
