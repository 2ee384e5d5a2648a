// Without a system locale, a browser may give its language as "C", and uPlot fails to load.

try {
  Intl.getCanonicalLocales(navigator.language);
} catch {
  Object.defineProperty(navigator, "language", { value: "en" });
}
