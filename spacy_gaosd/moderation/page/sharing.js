// Decisions as the CSV file that `gaosd adapt`, `gaosd calibrate` and another copy of the page read.

// An apostrophe keeps a spreadsheet from running a cell. formats/row_writers.py takes it off again.
const FORMULA = /^'*(?:\s*[=+\-@＝＋－＠]|[\t\r])/;
const quote = cell => `"${(FORMULA.test(cell) ? "'" : "") + cell.replaceAll('"', '""')}"`;

const VERSION = 2;
const COLUMNS = ["queue_id", "row", "text", "label", "spans", "queue_weight", "decided_at", "decided_by", "decision_version"];

// Only the rows that were worked through from the top are a fair sample. Decisions further down were
// picked, or carried over from the top of a queue. One row in ten may have been passed over.
function countFair(rows, isDecided) {
  let decided = 0, fair = 0;
  for (const [index, row] of rows.entries()) {
    if (isDecided(row) && 10 * ++decided >= 9 * (index + 1)) fair = decided;
  }
  return fair;
}

function writeCsv({ rows, scanned }, decisions) {
  const isDecided = row => decisions.get(row.id).label;
  const decided = rows.filter(isDecided), fair = countFair(rows, isDecided);
  const columns = [...new Set(decided.flatMap(row => row.cells.map(([name]) => name)))];
  // A whole file is as fair a sample as any.
  const wholeWeight = decided.length === scanned ? 1 : "";
  const table = decided.map((row, index) => {
    const weight = index < fair ? row.weight ?? wholeWeight : "";
    const { label, spans, at, by = "" } = decisions.get(row.id);
    const cells = new Map(row.cells);
    const letters = label === "remove" && spans?.length ? Array.from(row.text) : null;
    const marked = letters && spans.map(([start, end]) => ({ start, end, text: letters.slice(start, end).join("") }));
    return [
      row.id, row.number, row.text, label, marked ? JSON.stringify(marked) : "", weight,
      at ? new Date(at).toISOString() : "", by, VERSION, ...columns.map(name => cells.get(name) ?? ""),
    ];
  });
  const header = [...COLUMNS, ...columns.map(name => `source.${name}`)];
  // The mark at the start tells Excel that this is UTF-8.
  return "\ufeff" + [header, ...table].map(cells => cells.map(String).map(quote).join(",") + "\r\n").join("");
}

// A spreadsheet may have saved it again, with its own delimiter and its own quoting.
function parseCsv(content) {
  const delimiter = content.trimStart().match(/[,;\t]/)?.[0] ?? ",";
  const cell = new RegExp(`(?:"([^"]*(?:""[^"]*)*)"|([^${delimiter}\\r\\n]*))(${delimiter}|\\r\\n?|\\n|$)`, "gy");
  const table = [[]];
  for (const [, quoted, bare, after] of content.matchAll(cell)) {
    table.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
    if (after !== delimiter) table.push([]);
  }
  return table.filter(cells => cells.join("").trim());
}

function parseSpans(cell, row) {
  try {
    const spans = JSON.parse(cell).map(({ start, end }) => [start, end]);
    const length = Array.from(row.text).length;
    const fits = ([start, end], index) =>
      [start, end].every(Number.isInteger) && (spans[index - 1]?.[1] ?? 0) <= start && start < end && end <= length;
    return spans.every(fits) ? spans : undefined;
  } catch {
    return undefined;
  }
}

// Returns a function that finds the row which an exported record is about.
function makeRowFinder({ scan, rows }) {
  const byId = new Map(rows.flatMap(row => [[row.id, row], [`${scan}-${row.place}`, row]]));
  const byText = Map.groupBy(rows, row => row.text);
  const asWritten = (cell = "") => cell.startsWith("'") && FORMULA.test(cell.slice(1)) ? cell.slice(1) : cell;
  // An id of version 1 holds only for its own scan. For another scan, the text and cells must agree.
  const findByContent = record => {
    const agrees = ([name, cell]) => asWritten(record[`source.${name}`]) === cell;
    const same = (byText.get(asWritten(record.text)) ?? []).filter(row => row.cells.every(agrees));
    return same.length === 1 ? same[0] : undefined;
  };
  return record => byId.get(record.queue_id) ?? (record.decision_version ? undefined : findByContent(record));
}

// The decision that a row has after an import. It is `mine` itself if the import changes nothing.
function merge(mine, theirs, me) {
  const spans = mine.spans ?? theirs.spans;
  const isSameAuthor = mine.by === theirs.by, age = (mine.at ?? 0) - (theirs.at ?? 0);
  if (!mine.label) return { ...theirs, spans };
  if (isSameAuthor && age > 0) return mine;
  // With the same time, the file has no times or was edited in a spreadsheet.
  if (isSameAuthor && (age < 0 || mine.by !== me && mine.label !== theirs.label)) {
    return { ...mine, ...theirs, spans: theirs.spans ?? mine.spans };
  }
  if (mine.label === theirs.label) return spans === mine.spans ? mine : { ...mine, spans };
  if (theirs.label === "skip") return mine;
  if (mine.label === "skip") return { ...theirs, spans };
  const isKnown = ["label", "at", "by"].every(key => mine.theirs?.[key] === theirs[key]);
  return isKnown ? mine : { ...mine, spans, theirs };
}

// Returns what to tell the moderator. One person's decision never overrules another's.
function importCsv(content, queue, decisions) {
  const [header = [], ...table] = parseCsv(content);
  const records = table.map(cells => Object.fromEntries(header.map((name, index) => [name, cells[index] ?? ""])));
  if (!header.includes("queue_id") || !header.includes("label")) {
    return "Nothing was imported: the file's first row must name queue_id and label.";
  }
  if (records.some(record => record.decision_version > VERSION)) {
    return "Nothing was imported: a newer spacy-gaosd wrote the file. Upgrade, and scan again.";
  }
  const findRow = makeRowFinder(queue), changes = new Map(), conflicts = [];
  const counts = {
    "changed since your last import": 0, "with newly marked words": 0, "older than those here, which stand": 0,
    "not from this queue": 0, "with no known label": 0,
  };
  const [changed, marked, older, foreign, unknown] = Object.keys(counts);
  let added = 0;
  for (const record of records) {
    const row = findRow(record), label = record.label.trim().toLowerCase();
    if (!row || !LABELS.includes(label)) {
      counts[row ? unknown : foreign]++;
      continue;
    }
    const at = Date.parse(record.decided_at) || undefined, by = record.decided_by ?? "";
    const mine = changes.get(row.id) ?? decisions.get(row.id);
    const merged = merge(mine, { label, spans: parseSpans(record.spans, row), at, by }, decisions.me);
    if (merged === mine) {
      counts[older] += mine.by === by && mine.label !== label && (mine.at ?? 0) > (at ?? 0);
      continue;
    }
    changes.set(row.id, merged);
    if (merged.theirs !== mine.theirs && isConflict(merged)) conflicts.push(row.number);
    else if (merged.label === mine.label) counts[marked] += String(merged.spans) !== String(mine.spans);
    else if ((mine.label ?? "skip") === "skip") added++;
    else counts[changed]++;
  }
  decisions.change([...changes]);
  const named = `row ${conflicts.slice(0, 5).join(", ")}${conflicts.length > 5 ? " and more" : ""}`;
  counts[`differing from yours, which stand (${named})`] = conflicts.length;
  const notes = Object.entries(counts).filter(([, count]) => count).map(([why, count]) => `; ${count} ${why}`);
  return `New decisions imported: ${added}${notes.join("")}.`;
}
