// Hides what a teacher's link names: elements by their data-part, and fields by their name.

/** @param {string} query */
export function hideParts(query) {
  const link = new URLSearchParams(query);
  const names = (link.get("hide") ?? "").split(/[ ,]+/).filter((name) => /^\w+$/.test(name));
  if (link.get("embed") === "1") names.push("site");
  const selectors = names.map((name) => `[data-part~="${name}"], #lab .field[for="${name}"]`);
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(selectors.map((selector) => `${selector} {display: none !important}`).join(""));
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}
