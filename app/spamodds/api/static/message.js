// What the user gave, as a request body and a name to show.

const HEADER_OR_FOLD = /^(?:[!-9;-~]+:|[ \t]|From )/;
const MAIL_HEADER = /^(?:from|subject|received|return-path|message-id|mime-version|content-type):/i;

/** A mail opens with a block of headers. "URGENT: call now" has the shape of one, but no known name. */
function isMail(text) {
  const [head, body] = text.split(/\n\r?\n/, 2);
  const lines = head.trimEnd().split("\n");
  const isBlock = lines.every((line) => HEADER_OR_FOLD.test(line)) && (lines.length > 1 || body !== undefined);
  return isBlock && lines.some((line) => MAIL_HEADER.test(line));
}

export function fromText(text) {
  if (!text.trim()) throw new Error("There is nothing to check. Paste a message, or open an .eml file.");
  const email = text.trimStart();
  const [name, json] = isMail(email) ? ["Read as an e-mail", { email }] : ["Read as a text", { text }];
  return { name, body: new Blob([JSON.stringify(json)], { type: "application/json" }) };
}

/** The bytes go unchanged, since only the mail itself knows their encoding. */
export async function fromFile(file) {
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} cannot be read. Choose one .eml file.`);
  });
  if (!bytes.byteLength) throw new Error(`${file.name} is empty.`);
  return { name: file.name, body: new Blob([bytes], { type: "message/rfc822" }) };
}
