/**
 * One spelling for equivalent URL paths: "/%7eann//a/" becomes "/~ann/a/".
 * @param {string} path
 */
export const normalizePath = (path) =>
  path
    .replace(/\/+/g, "/")
    .replace(/%[0-9a-f]{2}/gi, (code) =>
      code < "%8" ? encodeURIComponent(decodeURIComponent(code)) : code.toUpperCase(),
    );
