// Why a message got its verdict: what was read, and the clues in it.

import { $, element, entries, folded, note } from "./dom.js";
import { marked, pattern, side } from "./marks.js";

const CLUES_UNFOLDED = 8;
const FIELD_NAMES = { text: "", signs: "sign", headers: "header", links: "link", attachments: "attachment" };
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g; // These can make "fdp.exe" read as "exe.pdf".

export function showReasons({ read, clues }) {
  $("read").replaceChildren(...readParts(read, clues).filter(Boolean));
  $("clues").replaceChildren(...clueLists(clues).filter(Boolean));
}

function readParts(read, clues) {
  const of = (...fields) => clues.filter((clue) => fields.includes(clue.field));
  const sender = read.headers.find((line) => line.startsWith("from: "))?.slice("from: ".length) ?? "";
  // Most models read no header but the sender, so its words are not marked again in the others.
  const otherHeaderClues = of("headers").filter((clue) => !pattern(clue).test(sender));
  const envelope = [
    sender && ["From", marked(sender, of("headers"))],
    read.subject && ["Subject", marked(read.subject, of("subject", "text"))],
  ].filter(Boolean);
  return [
    envelope.length && element("dl", { className: "envelope" }, entries(envelope)),
    read.text ? passage("Text", read.text, of("text")) : note("It has no visible text."),
    ...lines("Links", read.links, of("links")),
    ...lines("Attachments", read.attachments, of("attachments", "text")),
    read.hidden && folded("Hidden text", passage("Hidden text", read.hidden, of("hidden"))),
    read.headers.length && folded("Headers", lines("Headers", read.headers, otherHeaderClues)[1]),
  ];
}

/** A box that scrolls when it is long, and that the keyboard can reach. */
const box = (title, properties, content) =>
  element("div", { tabIndex: 0, role: "group", ariaLabel: title, ...properties }, content);

const passage = (title, text, clues) => box(title, { className: "passage", dir: "auto" }, marked(text, clues));

function lines(title, texts, clues) {
  if (!texts.length) return [];
  const items = texts.map((text) => element("li", {}, marked(text.replace(REORDERING, "\ufffd"), clues)));
  return [element("h4", {}, title), box(title, { className: "lines" }, element("ul", {}, items))];
}

function clueLists(clues) {
  if (!clues.length) return [note("Nothing in this message moves the odds.")];
  const items = clues.map((clue) => clueItem(clue, Math.abs(clues[0].weight)));
  const weaker = items.splice(CLUES_UNFOLDED);
  return [
    element("ol", {}, items),
    weaker.length && folded(`${weaker.length} more`, element("ol", { start: CLUES_UNFOLDED + 1 }, weaker)),
  ];
}

function clueItem({ feature, field, weight }, strongest) {
  const bar = element("i");
  bar.style.width = `${(100 * Math.abs(weight)) / strongest}%`;
  const words = element("bdi", {}, field === "signs" ? feature.replaceAll("-", " ") : feature);
  return element(
    "li",
    { className: side(weight) },
    element("span", {}, words, " ", element("small", {}, FIELD_NAMES[field] ?? field)),
    element("span", { className: "bar" }, bar),
    element("data", { value: weight }, `${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(2)}`),
    element("span", { className: "unseen" }, `towards ${side(weight)}`),
  );
}
