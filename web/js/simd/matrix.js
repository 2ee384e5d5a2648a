// Two-dimensional views of WebAssembly memory, and copies between them.

/**
 * The memory as one dtype. Offsets, strides and sizes count its elements, not bytes.
 * @typedef {object} Memory
 * @property {Float32Array | Float64Array} heap
 * @property {(target: number, targetStride: number, source: number, sourceStride: number, count: number) => void} copy
 */

export class Matrix {
  /**
   * @param {number} offset
   * @param {number} rowCount
   * @param {number} columnCount
   * @param {number} rowStride The default strides are those of a C-contiguous matrix.
   * @param {number} columnStride
   */
  constructor(offset, rowCount, columnCount, rowStride = columnCount, columnStride = 1) {
    this.offset = offset;
    this.rowCount = rowCount;
    this.columnCount = columnCount;
    this.rowStride = rowStride;
    this.columnStride = columnStride;
  }

  get size() {
    return this.rowCount * this.columnCount;
  }

  get isContiguous() {
    return (
      (this.columnCount === 1 || this.columnStride === 1) &&
      (this.rowCount === 1 || this.rowStride === this.columnCount)
    );
  }

  /** Whether the elements fill `size` consecutive addresses from `offset`. */
  get isDense() {
    return this.isContiguous || this.T.isContiguous;
  }

  /** The elements to copy before a kernel can use this matrix. */
  get copySize() {
    return this.isContiguous ? 0 : this.size;
  }

  get T() {
    const { offset, rowCount, columnCount, rowStride, columnStride } = this;
    return new Matrix(offset, columnCount, rowCount, columnStride, rowStride);
  }

  /**
   * In NumPy's notation, `x[row:row + height, column:column + width]`.
   * @param {number} row @param {number} height @param {number} column @param {number} width
   */
  getBlock(row, height, column, width) {
    return new Matrix(
      this.offset + row * this.rowStride + column * this.columnStride,
      Math.min(this.rowCount - row, height),
      Math.min(this.columnCount - column, width),
      this.rowStride,
      this.columnStride,
    );
  }
}

const STRIP_WIDTH = 32; // columns; a strided row this long stays in the cache for the next rows

/**
 * Copies `source[sourceRows]` to `target[targetRows]`. Without indices, all rows are copied.
 * @param {Memory} memory @param {Matrix} source @param {Matrix} target
 * @param {number[] | null} [sourceRows] @param {number[] | null} [targetRows]
 */
function copyRows({ copy }, source, target, sourceRows = null, targetRows = null) {
  const rowCount = (sourceRows ?? targetRows)?.length ?? source.rowCount;
  const { columnCount, columnStride: step } = source;
  const targetStep = target.columnStride;
  const width = step === 1 && targetStep === 1 ? columnCount : STRIP_WIDTH;
  for (let column = 0; column < columnCount; column += width) {
    const count = Math.min(width, columnCount - column);
    const [from, to] = [source.offset + column * step, target.offset + column * targetStep];
    for (let i = 0; i < rowCount; i++) {
      const sourceRow = from + (sourceRows ? sourceRows[i] : i) * source.rowStride;
      const targetRow = to + (targetRows ? targetRows[i] : i) * target.rowStride;
      copy(targetRow, targetStep, sourceRow, step, count);
    }
  }
}

/** @param {Memory} memory @param {Matrix} source @param {Matrix} target */
function copyMatrix(memory, source, target) {
  const isNarrow = source.columnCount < Math.min(source.rowCount, 16); // long runs take fewer calls
  copyRows(memory, isNarrow ? source.T : source, isNarrow ? target.T : target);
}

/**
 * Copies `x[rows]`, `x[:, columns]` or all of `x` to a C-contiguous matrix at `offset`.
 * @param {Memory} memory @param {Matrix} x @param {number} offset
 * @param {number[] | null} [rows] @param {number[] | null} [columns]
 */
export function gather(memory, x, offset, rows = null, columns = null) {
  const packed = new Matrix(offset, rows?.length ?? x.rowCount, columns?.length ?? x.columnCount);
  if (rows) copyRows(memory, x, packed, rows);
  else if (columns) copyRows(memory, x.T, packed.T, columns);
  else copyMatrix(memory, x, packed);
  return packed;
}

/**
 * Copies a C-contiguous matrix at `offset` to `x[rows]`, or to all of `x`.
 * @param {Memory} memory @param {number} offset @param {Matrix} x @param {number[] | null} [rows]
 */
export function scatter(memory, offset, x, rows = null) {
  const packed = new Matrix(offset, rows?.length ?? x.rowCount, x.columnCount);
  if (rows) copyRows(memory, packed, x, null, rows);
  else copyMatrix(memory, packed, x);
}

/**
 * The indices of the columns of `x` that are not all zero.
 * @param {Memory} memory @param {Matrix} x
 */
export function findNonzeroColumns({ heap }, x) {
  const { offset, rowCount, columnCount, rowStride, columnStride } = x;
  const columns = [];
  for (let column = 0; column < columnCount; column++) {
    const start = offset + column * columnStride;
    let row = 0;
    while (row < rowCount && heap[start + row * rowStride] === 0) row++;
    if (row < rowCount) columns.push(column);
  }
  return columns;
}
