// What the user can do: check a message, correct its verdict, and take that back.

import { call, TokenNeeded } from "./api.js";
import { $, element } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { fromFile, fromText } from "./message.js";
import { refreshOverview, watchOverview } from "./overview.js";
import { askForToken, stopAsking } from "./token.js";
import { showVerdict } from "./verdict.js";

const FOR_CLUES = "The clues need the token, because they would show what this server has learned from corrections.";
const FOR_SCORING = "This server needs the token to check a message.";
const FOR_TEACHING = "Teaching the filter needs the token.";
const NAMES = { spam: "spam", ham: "not spam" };

let current; // The message on show. A late answer about any other is dropped.
let undo;

/** Run an action and show its failure. If it lacks the token, ask for that and run it again. */
async function attempt(action, whyToken) {
  const wasAsking = $("unlock").contains(document.activeElement);
  $("error").textContent = $("announcement").textContent = "";
  stopAsking();
  try {
    await action();
  } catch (error) {
    if (error instanceof TokenNeeded) askForToken(whyToken, () => attempt(action, whyToken));
    else $("error").textContent = error.message;
  }
  // The focus must not be left in a form that has gone.
  if (wasAsking && $("unlock").hidden) ($("result").hidden ? $("message") : $("result")).focus();
  refreshOverview();
}

async function judge(message) {
  const explained = call("POST", "explain", message.body).catch((error) => {
    if (error instanceof TokenNeeded) return call("POST", "predict", message.body);
    throw error;
  });
  const [verdict, cutoffs] = await Promise.all([explained, call("GET", "model")]);
  if (message !== current) return;
  showVerdict(verdict, cutoffs, message.name);
  if (!verdict.read) askForToken(FOR_CLUES, () => attempt(() => judge(message), FOR_SCORING), { focus: false });
}

const check = (read) =>
  attempt(async () => {
    $("result").hidden = true;
    $("correction").hidden = false;
    showReceipt("");
    $("check").ariaBusy = true;
    try {
      await judge((current = await read()));
    } finally {
      $("check").ariaBusy = false;
    }
  }, FOR_SCORING);

function showReceipt(text, undoTitle = "", action = null) {
  if (!action && document.activeElement === $("undo")) $("is-spam").focus();
  $("receipt").textContent = text;
  $("undo").textContent = undoTitle;
  $("undo").hidden = !action;
  undo = action;
}

async function teach(message, label) {
  const report = (as) => call("POST", `feedback?label=${as}`, message.body);
  const { id, status } = await report(label);
  if (message !== current) return;
  // A report that replaced an earlier one is undone by putting that one back.
  const earlier = status === "relabelled" && (label === "spam" ? "ham" : "spam");
  const takeBack = async () => {
    await (earlier ? report(earlier) : call("DELETE", `feedback/${encodeURIComponent(id)}`));
    if (message !== current) return;
    showReceipt(earlier ? `Back to ${NAMES[earlier]}.` : "Forgotten.");
    await judge(message);
  };
  if (status === "unchanged") showReceipt(`Already learned as ${NAMES[label]}.`, "Forget it", takeBack);
  else showReceipt(`Learned as ${NAMES[label]}.`, "Undo", takeBack);
  await judge(message);
}

const checkText = () => check(() => fromText($("message").value));

function checkFile(file) {
  $("message").value = "";
  check(() => fromFile(file));
}

$("check").addEventListener("submit", (event) => {
  event.preventDefault();
  checkText();
});
$("message").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) checkText();
});
// After an edit, it would be unclear which of the two messages a correction is about.
$("message").addEventListener("input", () => ($("correction").hidden = true));

for (const [title, text] of Object.entries(EXAMPLES)) {
  const onclick = () => {
    $("message").value = text;
    checkText();
  };
  $("examples").append(element("button", { type: "button", className: "quiet", onclick }, title));
}

$("pick").addEventListener("click", () => $("file").click());
$("file").addEventListener("change", ({ target }) => {
  if (target.files.length) checkFile(target.files[0]);
  target.value = ""; // Or else picking the same file again would do nothing.
});
// The whole page takes a drop: a browser would open a file that missed, and render it.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    const { types, files } = event.dataTransfer;
    if (!types.includes("Files")) return;
    event.preventDefault();
    $("check").classList.toggle("dropping", type === "dragover");
    if (type === "drop" && files.length) checkFile(files[0]);
  });
}

for (const label of Object.keys(NAMES)) {
  $(`is-${label}`).addEventListener("click", () => {
    const message = current;
    attempt(() => teach(message, label), FOR_TEACHING);
  });
}
$("undo").addEventListener("click", () => attempt(undo, FOR_TEACHING));

watchOverview();
