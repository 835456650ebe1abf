// Decisions as the CSV file that `gaosd adapt`, `gaosd calibrate` and another copy of the page read.

// An apostrophe keeps a spreadsheet from running a cell. formats/row_writers.py takes it off again.
const FORMULA = /^'*(?:\s*[=+\-@＝＋－＠]|[\t\r])/;
const quote = cell => `"${(FORMULA.test(cell) ? "'" : "") + cell.replaceAll('"', '""')}"`;

function writeCsv({ scan, rows, scanned }, decisions) {
  const decided = rows.filter(row => decisions.get(row.id).label);
  const columns = [...new Set(decided.flatMap(row => row.cells.map(([name]) => name)))];
  // A whole file is as fair a sample as any.
  const wholeWeight = decided.length === scanned ? 1 : "";
  const table = decided.map(row => {
    const { label, spans } = decisions.get(row.id);
    const cells = new Map(row.cells);
    const letters = label === "remove" && spans?.length ? Array.from(row.text) : null;
    const marked = letters && spans.map(([start, end]) => ({ start, end, text: letters.slice(start, end).join("") }));
    const own = [`${scan}-${row.id}`, row.number, row.text, label, marked ? JSON.stringify(marked) : ""];
    return [...own, row.weight ?? wholeWeight, ...columns.map(name => cells.get(name) ?? "")];
  });
  const header = ["queue_id", "row", "text", "label", "spans", "queue_weight", ...columns.map(name => `source.${name}`)];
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

// Returns what to tell the moderator. A decision that was made here is never overruled.
function importCsv(content, { scan, rows }, decisions) {
  const [header = [], ...table] = parseCsv(content);
  const [idAt, labelAt, spansAt] = ["queue_id", "label", "spans"].map(name => header.indexOf(name));
  if (idAt < 0 || labelAt < 0) return "Nothing was imported: the file's first row must name queue_id and label.";
  const byName = new Map(rows.map(row => [`${scan}-${row.id}`, row]));
  const taken = new Map();
  const passed = { "not from this queue": 0, "with no known label": 0, "differing from yours, which stand": 0 };
  const [foreign, unknown, differing] = Object.keys(passed);
  for (const cells of table) {
    const row = byName.get(cells[idAt]);
    const label = cells[labelAt]?.trim().toLowerCase();
    const mine = row && decisions.get(row.id);
    if (!row) passed[foreign]++;
    else if (!LABELS.includes(label)) passed[unknown]++;
    else if (!mine.label || mine.label === "skip" && label !== "skip") {
      taken.set(row.id, { label, spans: mine.spans ?? parseSpans(cells[spansAt], row) });
    } else if (mine.label !== label && label !== "skip") passed[differing]++;
  }
  decisions.change([...taken]);
  const notes = Object.entries(passed).filter(([, count]) => count).map(([why, count]) => `; ${count} ${why}`);
  return `New decisions imported: ${taken.size}${notes.join("")}.`;
}
