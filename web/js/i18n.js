// The page's translations, which the build puts into it.

export const getCatalogueText = () => document.getElementById("catalogue")?.textContent ?? "{}";

let parsed = { text: "{}", catalogue: /** @type {Record<string, string>} */ ({}) };

/**
 * @param {string} message
 * @param {Record<string, unknown>} [values] The value of each {name} placeholder in `message`.
 */
export function tr(message, values = {}) {
  const text = getCatalogueText();
  if (text !== parsed.text) parsed = { text, catalogue: JSON.parse(text) };
  return (parsed.catalogue[message] ?? message).replace(/{(\w+)}/g, (_, name) => `${values[name]}`);
}
