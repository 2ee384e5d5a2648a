// Reads the packs that pysrc/sitegen/packs.py writes.

import { ZSTDDecoder } from "zstddec";

const zstd = new ZSTDDecoder();
/** No pack can be decompressed before it settles. */
export const decoderReady = zstd.init();

/** @param {ArrayBuffer} pack */
export const decompressPack = (pack) =>
  /** @type {Uint8Array<ArrayBuffer>} */ (zstd.decode(new Uint8Array(pack)));

/** @param {Uint8Array} bytes */
export const parseJson = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

/** @param {ArrayBuffer | Uint8Array<ArrayBuffer>} pack As downloaded, or from `decompressPack`. */
export function unpackFiles(pack) {
  const bytes = pack instanceof Uint8Array ? pack : decompressPack(pack);
  let end = bytes.indexOf(10) + 1;
  /** @type {import("./memory.js").Files} */
  const files = {};
  for (const [name, size] of parseJson(bytes.subarray(0, end))) {
    files[name] = bytes.subarray(end, end + size);
    end += size;
  }
  return files;
}
