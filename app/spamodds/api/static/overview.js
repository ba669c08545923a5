// The live counts, and the cards of the models that are serving.

import { call } from "./api.js";
import { card } from "./cards.js";
import { $, count, entries } from "./dom.js";

const EVERY_MS = 5000;
let shownModels = "";

const total = (tree) => (typeof tree === "number" ? tree : Object.values(tree ?? {}).reduce((sum, branch) => sum + total(branch), 0));

export async function refreshOverview() {
  try {
    const { verdicts_total: verdicts, reports, evaluation } = await call("GET", "metrics");
    const counts = { Checked: verdicts, Spam: verdicts.spam, Unsure: verdicts.unsure, "Not spam": verdicts.ham, Corrections: reports };
    $("counts").replaceChildren(...entries(Object.entries(counts).map(([name, tree]) => [name, count(total(tree))])));
    // Cards are drawn again only when the models change, so that what the reader unfolded stays open.
    const models = Object.keys(evaluation).join();
    if (models !== shownModels) $("cards").replaceChildren(...(await call("GET", "model")).models.map(card));
    shownModels = models;
    $("freshness").textContent = "Verdicts since the server started";
  } catch (error) {
    $("freshness").textContent = `Not up to date. ${error.message}`;
  }
}

export async function watchOverview() {
  if (!document.hidden || !shownModels) await refreshOverview();
  setTimeout(watchOverview, EVERY_MS);
}
