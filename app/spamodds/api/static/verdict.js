// The verdict, and its probability against the cut-offs.

import { $, percent } from "./dom.js";
import { showReasons } from "./reasons.js";

const TITLES = { spam: "Spam", ham: "Not spam", unsure: "Unsure" };

const exactly = (share) => `${Number((share * 100).toPrecision(10))}%`;

export function showVerdict(verdict, { ham_cutoff, spam_cutoff }, name) {
  const { label, spam_probability, model, read } = verdict;
  // The arithmetic can reach 0 or 1, but the filter is never certain.
  const chance = percent(Math.min(Math.max(spam_probability, 1e-9), 1 - 1e-9));
  const [ham, spam] = [`ham up to ${exactly(ham_cutoff)}`, `spam from ${exactly(spam_cutoff)}`];
  $("label").textContent = TITLES[label];
  $("label").className = label;
  $("probability").textContent = chance;
  $("source").textContent = `${name} · ${model}`;
  $("ham-cutoff").textContent = ham;
  $("spam-cutoff").textContent = spam;
  $("gauge").ariaLabel = `${chance}, on a scale with ${ham} and ${spam}`;
  for (const [place, share] of Object.entries({ ham_cutoff, spam_cutoff, spam_probability })) {
    $("gauge").style.setProperty(`--${place}`, exactly(share));
  }
  if (read) showReasons(verdict);
  $("reasons").hidden = !read;
  $("result").hidden = false;
  $("announcement").textContent = `${TITLES[label]}: ${chance} chance of spam.`;
}
