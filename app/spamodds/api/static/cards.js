// A model's card.

import { count, element, entries, folded, note, percent } from "./dom.js";

const LABELS = ["ham", "unsure", "spam"];
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

export function card({ model, kind, variant, features, messages, languages, credits, evaluation }) {
  const learned = `${count(messages.spam ?? 0)} spam and ${count(messages.ham ?? 0)} ham`;
  const listed = (title, names) => names.length && folded(`${title} (${names.length})`, element("p", {}, names.join(", ")));
  return element(
    "article",
    { className: "panel" },
    element("h3", {}, kind === "text" ? "Texts " : "E-mail ", element("code", { className: "note" }, model)),
    element("p", {}, `Naive Bayes (${variant}), learned from ${learned}.`),
    heldOut(evaluation),
    evaluation.left_out?.length && folded("Verdicts on each left-out source", leftOut(evaluation.left_out)),
    listed("Languages", languages.map(languageName).sort()),
    listed("Features", features),
    credits.length && folded(`Credits (${credits.length})`, element("ul", {}, credits.map((line) => element("li", {}, line)))),
  );
}

function languageName(code) {
  try {
    return LANGUAGES.of(code);
  } catch {
    return code; // A card may name a language in any way.
  }
}

function heldOut({ messages, accuracy, roc_auc, left_out }) {
  if (!messages) return note("It has no held-out figures.");
  const figures = [["Accuracy at 0.5", percent(accuracy)]];
  if (typeof roc_auc === "number") figures.push(["ROC AUC", roc_auc.toFixed(3)]);
  const how = left_out ? "messages, each with its whole source left out of training" : "held-out messages";
  return [element("dl", { className: "figures" }, entries(figures)), note(`On ${count(messages)} ${how}.`)];
}

function leftOut(sources) {
  const heading = (scope, text) => element("th", { scope }, text);
  const rows = sources.map((source) => {
    const total = LABELS.reduce((sum, label) => sum + source[label], 0);
    const name = heading("row", [source.source, " ", element("small", {}, `${count(total)}\u00a0${source.truth}`)]);
    return element("tr", {}, name, LABELS.map((label) => element("td", {}, percent(source[label] / total))));
  });
  const head = element("tr", {}, ["Source", ...LABELS].map((text) => heading("col", text)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, rows));
}
