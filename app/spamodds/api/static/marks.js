// Finding clues in a passage. The server gives their words in lower case, and not their places.

import { element } from "./dom.js";

// Scripts that put no space between words have a token for each character.
const UNSPACED = "\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3040-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff";
const LETTER = `(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}]`;
const OPENS_WORD = new RegExp(`^${LETTER}`, "u");
const ENDS_WORD = new RegExp(`${LETTER}$`, "u");
const CUT_LENGTH = 80; // The server cuts a longer clue short, perhaps in the middle of a word.

export const side = (weight) => (weight > 0 ? "spam" : "ham");

export function pattern({ feature }) {
  const words = feature
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replaceAll(" ", "\\s+")
    .replaceAll("i\u0307", "(?:İ|i\u0307)"); // The one capital whose lower case is two characters.
  const before = OPENS_WORD.test(feature) ? `(?<!${LETTER})` : "";
  const after = ENDS_WORD.test(feature) && feature.length < CUT_LENGTH ? `(?!${LETTER})` : "";
  return new RegExp(before + words + after, "giu");
}

/** The passage as strings and <mark>s. Where clues overlap, their sum decides the side. */
export function marked(passage, clues) {
  const weights = new Float64Array(passage.length);
  for (const clue of clues) {
    for (const { 0: words, index } of passage.matchAll((clue.pattern ??= pattern(clue)))) {
      for (let at = index; at < index + words.length; at++) weights[at] += clue.weight;
    }
  }
  const pieces = document.createDocumentFragment();
  for (let start = 0, end = 1; start < passage.length; end++) {
    if (Math.sign(weights[end]) === Math.sign(weights[start])) continue;
    const words = passage.slice(start, end);
    const isMarked = weights[start] && words.trim();
    pieces.append(isMarked ? element("mark", { className: `mark ${side(weights[start])}` }, words) : words);
    start = end;
  }
  return pieces;
}
