// Applies a kernel for C-contiguous matrices to matrices with any strides. The kernel does all
// arithmetic; this module chooses what to copy, and what to leave out.
//
// The kernel splits the inner dimension into tiles, sums each tile in order, and adds the tiles in
// order. Every route here keeps that order, so an element of the result depends on its row of `a`
// and its column of `b` alone, to the last bit: not on strides, position or the other rows.

import { findNonzeroColumns, gather, Matrix, scatter } from "./matrix.js";

/**
 * Computes c = a @ b, given the offsets of C-contiguous (m, k), (k, n) and (m, n) matrices.
 * @typedef {(a: number, b: number, c: number, m: number, n: number, k: number) => void} Kernel
 */
/**
 * @typedef {object} Routines
 * @property {number} itemSize
 * @property {Kernel} kernel
 * @property {(offset: number, size: number) => number} isAllFinite
 */
/** @typedef {import("./matrix.js").Memory & Routines} Context */
/**
 * @typedef {object} Plan
 * @property {number} bufferSize The scratch memory that `multiply` needs.
 * @property {(context: Context, a: Matrix, b: Matrix, c: Matrix, buffer: number) => void} multiply
 */

const MAX_STOCK_SIZE = 64; // m * k * n; within one tile, the stock loop sums in the same order
const TILE_BYTES = 512; // the kernels' tile: 128 float32 or 64 float64
const PANEL_BYTES = 256; // the width of a panel of `b`
const WIDE_BYTES = 2048; // rows of `b` this long evict each other from the level 1 cache
const BLOCK_SIZE = 1024; // the most rows and columns in a block of `a`; a multiple of the tile
const MIN_BLOCK_SIZE = 64; // if a dimension is shorter, panels cost more than they save
const MAX_COPY_SIZE = 2 ** 21; // operands that need a larger copy are copied in blocks
const SAMPLE_COLUMNS = 32;
const MAX_NONZERO_SHARE = 0.8; // with more nonzero columns, skipping the others does not pay
const ONES_SIZE = 32; // more than a block's tiles and the sum of the blocks before it

/**
 * An inner loop for the generalized ufunc (m,k),(k,n)->(m,n). NumPy passes it aligned operands,
 * and an output that overlaps neither input.
 * @param {import("./install.js").Emscripten} runtime
 * @param {import("./install.js").Kernels} kernels
 * @param {{itemSize: number, copy: (...args: number[]) => void}} dtype `copy` is NumPy's copyswapn.
 * @param {import("./install.js").Loop} stockLoop
 * @returns {import("./install.js").Loop}
 */
export function createMatmulLoop(runtime, kernels, { itemSize, copy }, stockLoop) {
  const bits = 8 * itemSize;
  const [multiply, isAllFinite] = [kernels[`matmul_f${bits}`], kernels[`all_finite_f${bits}`]];
  const shift = Math.log2(itemSize);
  const heapName = `HEAPF${bits}`;
  /** @type {Context} */
  const context = {
    itemSize,
    get heap() {
      return runtime[heapName]; // replaced whenever the memory grows
    },
    kernel: (a, b, c, m, n, k) => multiply(a << shift, b << shift, c << shift, m, n, k),
    isAllFinite: (offset, size) => isAllFinite(offset << shift, size),
    copy: (target, targetStride, source, stride, count) =>
      copy(target << shift, targetStride << shift, source << shift, stride << shift, count, 0, 0),
  };

  return (args, dimensions, steps, data) => {
    const words = runtime.HEAP32;
    const getSize = (/** @type {number} */ index) => words[(dimensions >>> 2) + index];
    const [count, m, k, n] = [getSize(0), getSize(1), getSize(2), getSize(3)];
    if (m * k * n <= MAX_STOCK_SIZE) return stockLoop(args, dimensions, steps, data);
    const getStride = (/** @type {number} */ index) => words[(steps >>> 2) + index] >> shift;
    /** @type {(index: number, rowCount: number, columnCount: number) => Matrix} */
    const getOperand = (index, rowCount, columnCount) => {
      const offset = words[(args >>> 2) + index] >>> shift;
      return new Matrix(
        offset,
        rowCount,
        columnCount,
        getStride(3 + 2 * index),
        getStride(4 + 2 * index),
      );
    };
    const [a, b, c] = [getOperand(0, m, k), getOperand(1, k, n), getOperand(2, m, n)];
    const [aStep, bStep, cStep] = [getStride(0), getStride(1), getStride(2)];
    const plan = planProduct(context, a, b, c);
    const buffer = plan.bufferSize && runtime._malloc(plan.bufferSize << shift);
    if (plan.bufferSize && !buffer) return stockLoop(args, dimensions, steps, data); // out of memory
    for (let index = 0; index < count; index++) {
      plan.multiply(context, a, b, c, buffer >>> shift);
      a.offset += aStep;
      b.offset += bStep;
      c.offset += cStep;
    }
    if (buffer) runtime._free(buffer);
  };
}

/**
 * Chooses how to compute c = a @ b. No dimension may be 0.
 * @param {Context} context @param {Matrix} a @param {Matrix} b @param {Matrix} c
 * @returns {Plan}
 */
function planProduct(context, a, b, c) {
  const copySize = a.copySize + b.copySize + c.copySize;
  const transposedCopySize = a.T.copySize + b.T.copySize + c.T.copySize;
  if (Math.min(a.rowCount, a.columnCount, b.columnCount) >= MIN_BLOCK_SIZE) {
    if (isSparse(context, a)) return planBlocks(context, a, "columns");
    if (isSparse(context, b)) return transposePlan(planBlocks(context, b.T, "rows"));
    if (b.columnCount * context.itemSize >= WIDE_BYTES) return planBlocks(context, a, null);
  }
  if (Math.min(copySize, transposedCopySize) > MAX_COPY_SIZE) return planBlocks(context, a, null);
  return copySize <= transposedCopySize
    ? { bufferSize: copySize, multiply: multiplyWhole }
    : transposePlan({ bufferSize: transposedCopySize, multiply: multiplyWhole });
}

/** Applies a plan to c.T = b.T @ a.T. @param {Plan} plan @returns {Plan} */
const transposePlan = ({ bufferSize, multiply }) => ({
  bufferSize,
  multiply: (context, a, b, c, buffer) => multiply(context, b.T, a.T, c.T, buffer),
});

/** Whether many of the first columns are all zero. @param {Context} context @param {Matrix} x */
function isSparse(context, x) {
  const sample = x.getBlock(0, x.rowCount, 0, SAMPLE_COLUMNS);
  return findNonzeroColumns(context, sample).length <= MAX_NONZERO_SHARE * SAMPLE_COLUMNS;
}

/** One call of the kernel, on copies of the operands that need one. @type {Plan["multiply"]} */
function multiplyWhole(context, a, b, c, buffer) {
  const left = a.isContiguous ? a : gather(context, a, buffer);
  const right = b.isContiguous ? b : gather(context, b, buffer + a.copySize);
  const result = c.isContiguous ? c.offset : buffer + a.copySize + b.copySize;
  context.kernel(left.offset, right.offset, result, c.rowCount, c.columnCount, a.columnCount);
  if (!c.isContiguous) scatter(context, result, c);
}

/**
 * @param {Context} context @param {Matrix} a
 * @param {"rows" | "columns" | null} sparseAxis Which of `a` are often all zero, as beside a ReLU.
 * @returns {Plan}
 */
function planBlocks({ itemSize }, a, sparseAxis) {
  const { rowCount, columnCount, size } = a.getBlock(0, BLOCK_SIZE, 0, BLOCK_SIZE);
  const maxTermCount = Math.ceil((columnCount * itemSize) / TILE_BYTES) + 1;
  const panelsSize = ((columnCount + (maxTermCount + 1) * rowCount) * PANEL_BYTES) / itemSize;
  return {
    bufferSize: ONES_SIZE + size + panelsSize,
    multiply(context, a, b, c, buffer) {
      // Zeros cannot be skipped if they would multiply NaN or infinity.
      const canSkip = sparseAxis && b.isDense && c.isDense && context.isAllFinite(b.offset, b.size);
      if (canSkip && sparseAxis === "rows") context.heap.fill(0, c.offset, c.offset + c.size);
      context.heap.fill(1, buffer, buffer + ONES_SIZE);
      for (let row = 0; row < a.rowCount; row += BLOCK_SIZE) {
        const [left, target] = [a, c].map((x) => x.getBlock(row, BLOCK_SIZE, 0, x.columnCount));
        multiplyRows(context, left, b, target, buffer, canSkip ? sparseAxis : null);
      }
    },
  };
}

/**
 * Multiplies up to BLOCK_SIZE rows by narrow panels of `b`, one block of columns at a time.
 * @param {Context} context @param {Matrix} a @param {Matrix} b @param {Matrix} c
 * @param {number} buffer It starts with ONES_SIZE ones.
 * @param {"rows" | "columns" | null} skippedAxis Which of `a` to leave out if they are all zero.
 */
function multiplyRows(context, a, b, c, buffer, skippedAxis) {
  const { kernel, itemSize } = context;
  const width = (PANEL_BYTES / itemSize) | 0;
  const rows = skippedAxis === "rows" ? findNonzeroColumns(context, a.T) : null;
  const rowCount = rows?.length ?? a.rowCount;
  for (let inner = 0; inner < a.columnCount; inner += BLOCK_SIZE) {
    // The kernel's own tiles give the right order only in a complete first block.
    const depth = skippedAxis === "columns" || inner ? (TILE_BYTES / itemSize) | 0 : BLOCK_SIZE;
    const tiles = [];
    let free = buffer + ONES_SIZE;
    for (let start = inner; start < Math.min(inner + BLOCK_SIZE, a.columnCount); start += depth) {
      const tile = a.getBlock(0, a.rowCount, start, depth);
      const columns = skippedAxis === "columns" ? findNonzeroColumns(context, tile) : null;
      const isReady = tile.isContiguous && !skippedAxis;
      const left = isReady ? tile : gather(context, tile, free, rows, columns);
      tiles.push({ start, columns, left });
      free += left.size;
    }
    const terms = free + Math.min(a.columnCount, BLOCK_SIZE) * width;

    for (let column = 0; column < b.columnCount; column += width) {
      const target = c.getBlock(0, c.rowCount, column, width);
      const size = rowCount * target.columnCount;
      let termCount = 0;
      if (inner) gather(context, target, terms + size * termCount++, rows);
      for (const { start, columns, left } of tiles) {
        const right = gather(context, b.getBlock(start, depth, column, width), free, columns);
        const term = terms + size * termCount++;
        kernel(left.offset, right.offset, term, rowCount, right.columnCount, right.rowCount);
      }
      const sum = termCount > 1 ? terms + size * termCount : terms;
      if (termCount > 1) kernel(buffer, terms, sum, 1, size, termCount); // ones @ terms
      scatter(context, sum, target, rows);
    }
  }
}
