// Finding whole words, whatever their case, accents and apostrophes.

const WORD = /[\p{sc=Han}\p{Extended_Pictographic}]|(?:(?!\p{sc=Han})[\p{L}\p{N}\p{M}])+/gu;
const TERM = /(?:([^\s:"“”]+):)?(?:["“]([^"”]*)["”]?|(\S+))/g;

const fold = word => word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const listWords = text => fold(text).match(WORD) ?? [];
const spell = text => ` ${listWords(text).join(" ")} `;
const columnKey = name => listWords(name).join("_");

function parseSearch(query, columns) {
  const known = new Set(columns.map(columnKey));
  return Array.from(query.matchAll(TERM), ([whole, name, quoted, bare]) => {
    const column = name && known.has(columnKey(name)) ? columnKey(name) : null;
    const text = column || !name ? quoted ?? bare : whole;
    const words = listWords(text);
    const isPrefix = text.endsWith("*");
    return { column, text, words, isPrefix, spelled: ` ${words.join(" ")}${isPrefix ? "" : " "}` };
  }).filter(term => term.text.trim());
}

function matchesAll(row, terms) {
  if (!terms.length) return true;
  row.searched ??= [["", row.text], ...row.cells].map(([name, text]) =>
    ({ column: columnKey(name), text, spelled: spell(text) }));
  return terms.every(term => row.searched.some(({ column, text, spelled }) =>
    (!term.column || term.column === column) &&
    (term.words.length ? spelled.includes(term.spelled) : text.includes(term.text))));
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
