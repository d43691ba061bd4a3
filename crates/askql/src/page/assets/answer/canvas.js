// Draws a plot with Chart.js.

import { element } from "./dom.js";
import { MOST_SERIES, timeOf } from "./shape.js";
import { cellText } from "./values.js";

/** @import { CartesianScaleOptions, ChartOptions, Scale } from "chart.js" */
/** @import { Plot } from "./shape.js" */

const LONGEST_LABEL = 26;
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6 });

/** @type {Map<string, string>} */
const themeColors = new Map();

/** Redraws every chart in the colours of the current theme. */
export function repaintCharts() {
  themeColors.clear();
  for (const chart of Object.values(Chart.instances)) chart.update();
}

/**
 * Chart.js holds on to a chart until it is destroyed, so call this before removing one.
 * @param {Element} container
 */
export function discardCharts(container) {
  for (const canvas of container.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
}

/**
 * A colour of the style sheet, looked up at each redraw because a canvas cannot read variables.
 * @param {string} name
 */
function themeColor(name) {
  return () => {
    if (!themeColors.has(name)) {
      const probe = document.body.appendChild(element("i", {}));
      probe.style.color = `var(--${name})`;
      themeColors.set(name, getComputedStyle(probe).color);
      probe.remove();
    }
    return themeColors.get(name);
  };
}

/**
 * @param {Plot} plot
 * @param {"line" | "columns" | "bars"} form
 * @param {string} description for those who cannot see it
 */
export function canvasView(plot, form, description) {
  const canvas = element("canvas", { role: "img", ariaLabel: description });
  const frame = element("div", { className: "canvas" }, canvas);
  const barHeight = 12 + 10 * plot.series.length;
  frame.style.height = `${form === "bars" ? 56 + plot.labels.length * barHeight : 280}px`;
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  const data = { labels: plot.labels, datasets: datasets(plot, form) };
  new Chart(canvas, { type: form === "line" ? "line" : "bar", data, options: options(plot, form) });
  return frame;
}

/**
 * @param {Plot} plot
 * @param {string} form
 */
function datasets({ labels, series }, form) {
  return series.map(({ name, cells }, at) => {
    const color = themeColor(`series-${(at % MOST_SERIES) + 1}`);
    // NULL reads as NaN, which leaves a gap.
    const heights = cells.map((cell) => Number(cellText(cell)));
    const points = () => labels.map((label, at) => ({ x: timeOf(label), y: heights[at] ?? NaN }));
    return {
      label: name,
      data: form === "line" ? points() : heights,
      backgroundColor: color,
      borderColor: color,
      borderWidth: form === "line" ? 2 : 0,
      borderRadius: 3,
      maxBarThickness: 48,
      pointRadius: labels.length > 100 ? 1 : 2.5,
    };
  });
}

/**
 * @param {Plot} plot
 * @param {string} form
 * @returns {ChartOptions<"line" | "bar">}
 */
function options({ labels, series }, form) {
  const color = themeColor("muted");
  const plain = { border: { display: false }, grid: { display: false } };
  /** @type {Partial<CartesianScaleOptions["ticks"]>} */
  const ticks = { color, maxRotation: 0, padding: 8 };
  const quantity = {
    ...plain,
    beginAtZero: true,
    grid: { color: themeColor("line"), drawTicks: false },
    ticks: {
      ...ticks,
      maxTicksLimit: 6,
      callback: (/** @type {string | number} */ n) => COMPACT.format(Number(n)),
    },
  };
  const shortLabel = (/** @type {string | number} */ at) => truncate_echo(labels[Number(at)] ?? "");
  const category = {
    ...plain,
    ticks: { ...ticks, autoSkip: form !== "bars", autoSkipPadding: 24, callback: shortLabel },
  };
  const across = form === "line" ? { ...plain, ...timeAxis(labels, ticks) } : category;
  const indexAxis = form === "bars" ? "y" : "x";
  return {
    animation: false,
    maintainAspectRatio: false,
    indexAxis,
    interaction: { mode: "index", axis: indexAxis, intersect: false },
    scales: form === "bars" ? { x: quantity, y: category } : { x: across, y: quantity },
    plugins: {
      legend: {
        display: series.length > 1,
        align: "start",
        labels: {
          boxWidth: 10,
          boxHeight: 10,
          get color() {
            return color();
          },
        },
      },
      tooltip: {
        callbacks: {
          title: ([item]) => labels[item?.dataIndex ?? 0],
          label: ({ dataset, datasetIndex, dataIndex }) =>
            `${dataset.label}: ${cellText(series[datasetIndex]?.cells[dataIndex])}`,
        },
      },
    },
  };
}

/**
 * An axis on which distance is time, so that a missing month is not closed up. Its ticks are the
 * result's own labels, which no time zone has shifted.
 * @param {string[]} labels in order of time
 * @param {object} ticks
 */
function timeAxis(labels, ticks) {
  const labelAt = new Map(labels.map((label) => [timeOf(label), label]));
  const callback = (/** @type {string | number} */ time) => labelAt.get(Number(time));
  return {
    type: /** @type {const} */ ("linear"),
    bounds: /** @type {const} */ ("data"),
    ticks: { ...ticks, autoSkip: false, callback },
    afterBuildTicks(/** @type {Scale} */ axis) {
      const labelWidth = (labels[0]?.length ?? 0) * 8 + 40;
      const gap = ((axis.max - axis.min) * labelWidth) / axis.chart.width;
      axis.ticks = [];
      for (const value of labelAt.keys()) {
        if (value >= (axis.ticks.at(-1)?.value ?? -Infinity) + gap) axis.ticks.push({ value });
      }
    },
  };
}

/** @param {string} label */
function truncate_echo(label) {
  const characters = [...label];
  return characters.length > LONGEST_LABEL
    ? `${characters.slice(0, LONGEST_LABEL - 1).join("")}…`
    : label;
}
