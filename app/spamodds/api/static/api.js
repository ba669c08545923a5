// Calls to the server. Addresses are relative, so that the page works under a proxy's path prefix.

let token = "";

export const hasToken = () => token !== "";

export function setToken(text) {
  // A header holds bytes, and the server compares the token as UTF-8.
  token = String.fromCharCode(...new TextEncoder().encode(text.trim()));
}

export class TokenNeeded extends Error {}

/** `message` is a Blob whose type says what it holds. */
export async function call(method, path, message) {
  const headers = { Accept: "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { method, headers, body: message, cache: "no-store" }).catch(() => {
    throw new Error("The server did not answer. Check that it is running, then try again.");
  });
  if (response.status === 401) throw new TokenNeeded("The token is missing or wrong.");
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const detail = typeof answer?.detail === "string" ? answer.detail : "the reply is not from spamodds; check the proxy";
  throw new Error(`The server answered ${response.status}: ${detail}.`);
}
