// <line-chart data-chart="JSON">: plots the description from chart.py, in the CSS's colours.

import "./locale.js";
import uPlot from "uplot";

/**
 * @typedef {object} Chart
 * @property {string} x_label
 * @property {string} y_label
 * @property {number[]} x
 * @property {{label: string, values: number[], style: string, dots: boolean}[]} lines
 * @property {boolean} log
 * @property {[number, number] | null} y_range
 */

/** @type {Intl.NumberFormatOptions} */
const COMPACT = { notation: "compact", maximumSignificantDigits: 4 };
const compactFormats = {
  en: new Intl.NumberFormat("en", COMPACT),
  zh: new Intl.NumberFormat("zh", COMPACT),
};
const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** @param {number | null} value */
const formatTick = (value) => {
  if (value === null) return "";
  const format =
    document.documentElement.dataset.language === "zh" ? compactFormats.zh : compactFormats.en;
  return value && Math.abs(value) < 0.001 ? value.toExponential(0) : format.format(value);
};

const STEPS = Array.from({ length: 16 }, (_, power) => [1, 2, 5].map((n) => n * 10 ** power));
const INTEGER_STEPS = STEPS.flat();

/** Whether the axis for `values` needs integer ticks. @param {unknown[]} values */
const areIntegers = (values) =>
  values.every((value) => value === null || Number.isSafeInteger(value));

/** Keeps one grid line per decade on a dense log scale. @type {uPlot.Axis.Filter} */
const filterGridLines = (plot, ticks, axis) =>
  axis && plot.scales.y.distr === 3 && ticks.length > 20
    ? ticks.map((value) => (value.toExponential(0).startsWith("1e") ? value : null))
    : ticks;

class LineChart extends HTMLElement {
  static observedAttributes = ["data-chart"];

  /** @type {uPlot | undefined} */
  #plot;
  #layout = "";
  /** @type {Chart["y_range"]} */
  #range = null;
  #resizeObserver = new ResizeObserver(() => this.#plot?.setSize(this.#getSize()));
  #redrawPlot = () => this.#plot?.redraw(false, true);

  connectedCallback() {
    this.#renderPlot();
    this.#resizeObserver.observe(this);
    darkScheme.addEventListener("change", this.#redrawPlot);
    document.fonts.ready.then(this.#redrawPlot);
  }

  disconnectedCallback() {
    this.#resizeObserver.disconnect();
    darkScheme.removeEventListener("change", this.#redrawPlot);
    this.#plot?.destroy();
    this.#plot = undefined;
  }

  attributeChangedCallback() {
    if (this.#plot) this.#renderPlot();
  }

  #getSize() {
    return { width: this.clientWidth, height: this.clientHeight };
  }

  #renderPlot() {
    /** @type {Chart} */
    const chart = JSON.parse(this.dataset.chart ?? "");
    /** @type {uPlot.AlignedData} */
    const data = [chart.x, ...chart.lines.map((line) => line.values)];
    const styles = chart.lines.map((line) => line.style + line.dots);
    const isInteger = {
      x: areIntegers(chart.x),
      y: !chart.log && !chart.y_range && chart.lines.every((line) => areIntegers(line.values)),
    };
    const scales = [chart.log, !chart.y_range, isInteger.x, isInteger.y];
    const layout = [chart.x_label, chart.y_label, scales, styles].join();
    this.#range = chart.y_range;
    if (this.#plot && layout === this.#layout) return this.#plot.setData(data);
    this.#plot?.destroy();
    this.#plot = new uPlot(this.#createOptions(chart, isInteger), data, this);
    this.#layout = layout;
  }

  /** @param {Chart} chart @param {{x: boolean, y: boolean}} isInteger @returns {uPlot.Options} */
  #createOptions(chart, isInteger) {
    /** @param {string} name */
    const getCssVariable = (name) => getComputedStyle(this).getPropertyValue(`--${name}`);
    const font = `12px ${getCssVariable("font")}`;
    /** @param {string} label @param {boolean} hasIntegerTicks @returns {uPlot.Axis} */
    const createAxis = (label, hasIntegerTicks) => ({
      label,
      font,
      labelFont: font,
      labelSize: 18,
      stroke: () => getCssVariable("muted"),
      grid: { stroke: () => getCssVariable("faint"), width: 1, filter: filterGridLines },
      ...(hasIntegerTicks && { incrs: INTEGER_STEPS }),
      ticks: { show: false },
      values: (_, ticks) => ticks.map(formatTick),
    });
    /** @param {uPlot} plot @returns {uPlot.Range.MinMax} */
    const getFullRange = ({ data: [x] }) => {
      const first = x[0] ?? 0;
      return [first, x.length > 1 ? x[x.length - 1] : first + 1];
    };
    /** @type {uPlot.Scale} */
    const y = chart.log ? { distr: 3 } : {};
    if (chart.y_range) y.range = () => this.#range ?? [0, 1];
    return {
      ...this.#getSize(),
      padding: [10, 14, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: { x: { time: false, range: getFullRange }, y },
      axes: [
        { ...createAxis(chart.x_label, isInteger.x), size: 24 },
        { ...createAxis(chart.y_label, isInteger.y), size: 42 },
      ],
      series: [
        {},
        ...chart.lines.map(({ style, dots }) => ({
          stroke: () => getCssVariable(style),
          width: style === "grey" ? 1.5 : 2,
          dash: (getCssVariable(`${style}-dashes`).match(/\d+/g) ?? []).map(
            (n) => +n * devicePixelRatio,
          ),
          spanGaps: true,
          ...(dots && { paths: () => null }),
          points: {
            show: (/** @type {uPlot} */ { data: [x] }) =>
              dots || (x.length < 25 && style !== "grey"),
            size: dots ? 4 : 6,
            fill: () => getCssVariable(style),
          },
        })),
      ],
    };
  }
}

// The first render is slow, so it is deferred until Python's download has started.
setTimeout(() => customElements.define("line-chart", LineChart));
