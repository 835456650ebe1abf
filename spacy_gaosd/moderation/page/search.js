// Finding whole words, whatever their case, accents and apostrophes.

// In a script without spaces, each letter stands alone.
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\u30fc\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const LETTER = String.raw`(?!${UNSPACED})[\p{L}\p{N}\p{M}]`;
// "Ann's" holds the word "Ann", but "don't" and "won't" do not hold "don" and "won".
const NOT = String.raw`(?<=[nN])['’][tT](?!${LETTER})`;
const WORD = new RegExp(String.raw`${UNSPACED}\p{M}*|\p{Extended_Pictographic}|${LETTER}(?:\p{Cf}*${LETTER})*(?:${NOT})?`, "gu");
// In other scripts, such as Hindi's, a mark is as much a part of a word as a letter is.
const ACCENTS = /([\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Hebrew}])\p{M}+/gu;
const UNSEEN = /[\p{Default_Ignorable_Code_Point}\u0640]/gu;
const TERM = /(?:([^\s:"“”]+):)?(?:["“]([^"”]*)["”]?|(\S+))/g;

// By way of capitals, Turkish's two i's become one, and "ß" becomes "ss".
const fold = word => word.replace(UNSEEN, "").normalize("NFKD").replace(ACCENTS, "$1")
  .toUpperCase().toLowerCase().replaceAll("ς", "σ").replaceAll("’", "'").normalize("NFC");
const listWords = text => fold(text).match(WORD) ?? [];
const spell = text => ` ${listWords(text).join(" ")} `;
const columnKey = name => listWords(name).join("_");

const searchedCells = row => row.searched ??= [["", row.text], ...row.cells].map(([name, text]) =>
  ({ column: columnKey(name), text, whole: fold(text).trim(), spelled: spell(text) }));

// Each term has a `hint` if it may not mean what its author thinks.
function parseSearch(query, rows, columns) {
  const known = new Set(columns.map(columnKey));
  return Array.from(query.matchAll(TERM), ([typed, name, quoted, bare]) => {
    const column = name && known.has(columnKey(name)) ? columnKey(name) : null;
    const text = column || !name ? quoted ?? bare : typed;
    const words = listWords(text), isPrefix = text.endsWith("*");
    const term = { column, text, words, isPrefix, spelled: ` ${words.join(" ")}${isPrefix ? "" : " "}` };
    if (column && !isPrefix) {
      const whole = fold(text).trim();
      const isThere = rows.some(row => searchedCells(row).some(cell => cell.column === column && cell.whole === whole));
      return isThere ? { ...term, whole } : { ...term, hint: `No ${name} is exactly “${text}”. These rows have it as a part.` };
    }
    // A time or a link has a colon too.
    if (!name || column || /^\d+$/.test(name) || bare?.startsWith("//")) return term;
    return { ...term, hint: `There is no column “${name}”. The columns are: ${[...known].slice(0, 30).join(", ") || "none"}.` };
  }).filter(term => term.text.trim());
}

function matchesAll(row, terms) {
  const holds = (cell, { whole, words, spelled, text }) =>
    whole ? cell.whole === whole : words.length ? cell.spelled.includes(spelled) : cell.text.includes(text);
  return terms.every(term => searchedCells(row).some(cell => (!term.column || term.column === cell.column) && holds(cell, term)));
}

// The ranges that the terms match, in the comment or in the cell of this name.
function findMatches(text, terms, name = "") {
  const own = terms.filter(term => term.words.length && (!term.column || term.column === columnKey(name)));
  if (!own.length) return [];
  const words = Array.from(text.matchAll(WORD), found =>
    ({ word: fold(found[0]), start: found.index, end: found.index + found[0].length }))
    .filter(({ word }) => word);
  const isAt = (term, first) => term.words.every((wanted, step) => {
    const word = words[first + step]?.word ?? "";
    return term.isPrefix && step === term.words.length - 1 ? word.startsWith(wanted) : word === wanted;
  });
  return words.flatMap(({ start }, first) => own.filter(term => isAt(term, first))
    .map(term => ({ start, end: words[first + term.words.length - 1].end })));
}
