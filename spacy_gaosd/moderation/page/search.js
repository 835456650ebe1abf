// Finding whole words, whatever their case, accents and apostrophes.

// In a script without spaces, each letter stands alone.
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\u30fc\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const LETTER = String.raw`(?!${UNSPACED})[\p{L}\p{N}\p{M}]`;
const WORD = new RegExp(String.raw`${UNSPACED}\p{M}*|\p{Extended_Pictographic}|${LETTER}(?:\p{Cf}*${LETTER})*`, "gu");
// In other scripts, such as Hindi's, a mark is as much a part of a word as a letter is.
const ACCENTS = /([\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Hebrew}])\p{M}+/gu;
const UNSEEN = /[\p{Default_Ignorable_Code_Point}\u0640]/gu;
const TERM = /(?:([^\s:"“”]+):)?(?:["“]([^"”]*)["”]?|(\S+))/g;

// By way of capitals, Turkish's two i's become one, and "ß" becomes "ss".
const fold = word => word.replace(UNSEEN, "").normalize("NFKD").replace(ACCENTS, "$1")
  .toUpperCase().toLowerCase().replaceAll("ς", "σ").normalize("NFC");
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
