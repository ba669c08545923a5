// Asking for the token when the server wants it.

import { hasToken, setToken } from "./api.js";
import { $ } from "./dom.js";

let retry;

/** Say why the token is needed, and run `action` once it is given. */
export function askForToken(reason, action, { focus = true } = {}) {
  $("why-token").textContent = hasToken() ? `That token is wrong. ${reason}` : reason;
  $("announcement").append(` ${$("why-token").textContent}`);
  $("token").ariaInvalid = hasToken();
  $("unlock").hidden = false;
  if (focus || hasToken()) $("token").focus();
  dropToken();
  retry = action;
}

export function stopAsking() {
  $("unlock").hidden = true;
}

function dropToken() {
  setToken("");
  $("drop-token").hidden = true;
}

$("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken($("token").value);
  $("token").value = "";
  $("drop-token").hidden = !hasToken();
  retry();
});
// Reloading also clears the clues that the token unlocked.
$("drop-token").addEventListener("click", () => location.reload());
