// The leaderboard's four charts.
import { COLOURS, GREY, SYMBOLS, draw, hover, label } from "./charts.js";
import { paretoFront, wasRun, winRate } from "./figures.js";
import { duration, percent, whole } from "./format.js";

const LEAST_REGRET = 1e-4; // a logarithmic scale has no zero
const MOST_LABELLED_ROWS = 250;

const namedAxis = (names) => ({
  tickvals: [...names.keys()],
  ticktext: names.map(label),
  showgrid: false,
  ticks: "",
  tickfont: { size: 11 },
});
const shortened = (name) => (name.length > 36 ? `${name.slice(0, 20)}…${name.slice(-15)}` : name);
const algorithmAxis = (entries) => ({ ...namedAxis(entries.map(({ name }) => name)), side: "top", tickangle: -50 });
const legend = (narrow) => ({ showlegend: true, legend: narrow ? { orientation: "h", yref: "container", y: 0 } : {} });

// Below and left of the front nothing is drawn. Each label hangs there, a line lower than the last if they would touch.
function frontLabels(front, placed, narrow) {
  const heightOf = ({ regret }) => Math.log10(Math.max(regret.value, LEAST_REGRET));
  const line = (Math.max(...placed.map(heightOf)) - Math.min(...placed.map(heightOf))) / 22;
  let lowest = Infinity;
  return front.map((entry) => ({
    text: label(entry.name),
    x: Math.log10(entry.seconds),
    y: heightOf(entry),
    ay: (lowest = Math.min(heightOf(entry) - line / 2, lowest - line)),
    ayref: "y",
    ax: -16,
    xanchor: "right",
    arrowhead: 0,
    arrowwidth: 1,
    arrowcolor: GREY,
    standoff: 6,
    font: { size: narrow ? 9 : 12 },
  }));
}

function pareto({ entries }, { narrow }) {
  const placed = entries.filter((entry) => entry.placed);
  const front = paretoFront(placed);
  const points = (shown) => ({
    x: shown.map(({ seconds }) => seconds),
    y: shown.map(({ regret }) => Math.max(regret.value, LEAST_REGRET)),
    hovertext: shown.map((entry) =>
      hover(entry.name, `regret ${percent(entry.regret.value)}`, `time ${duration(entry.seconds)}`),
    ),
    customdata: shown.map(({ page }) => page),
  });
  const marker = { color: COLOURS[3], size: 12, symbol: "diamond" };
  return {
    description: `Regret against time. The Pareto front, fastest first: ${front.map(({ name }) => name).join(", ")}.`,
    traces: [
      {
        ...points(placed.filter((entry) => !front.includes(entry))),
        name: "Others",
        mode: "markers",
        marker: { color: COLOURS[5], size: 10 },
      },
      { ...points(front), name: "Pareto front", mode: "lines+markers", line: { shape: "hv", width: 1.5 }, marker },
    ],
    layout: {
      height: 520,
      annotations: frontLabels(front, placed, narrow),
      xaxis: { type: "log", dtick: narrow ? 1 : "D2", tickformat: ",~r", title: { text: "Seconds to fit and score" } },
      yaxis: { type: "log", dtick: "D2", tickformat: "~%", title: { text: "Regret" } },
      ...legend(narrow),
    },
  };
}

function regret({ board, scores, rows, entries }, { ink }) {
  const sorted = rows.toSorted((left, right) => scores.position[left][0] - scores.position[right][0]);
  const names = sorted.map((row) => board.datasets.name[row]);
  const cells = (valueOf) => sorted.map((row, y) => entries.map((entry, x) => valueOf(row, entry, x, y)));
  const finished = (row, column) => wasRun(scores, row, column) && !board.failed[row][column];
  const outcome = (row, column) =>
    finished(row, column)
      ? `regret ${percent(scores.regret[row][column])}`
      : board.failed[row][column]
        ? "failed"
        : "not run";
  const failures = cells((row, { column }, x, y) => (board.failed[row][column] ? { x, y } : [])).flat(2);
  const labelled = rows.length <= MOST_LABELLED_ROWS;
  return {
    description: "Each algorithm's regret on each data set.",
    leastWidth: 330 + 16 * entries.length,
    traces: [
      {
        type: "heatmap",
        z: cells((row, { column }) =>
          finished(row, column) ? Math.log10(Math.max(scores.regret[row][column], LEAST_REGRET)) : null,
        ),
        hovertext: cells((row, { name, column }) => hover(board.datasets.name[row], name, outcome(row, column))),
        customdata: cells((row) => board.datasets.page[row]),
        colorscale: "Viridis",
        zmin: -3,
        zmax: 0,
        xgap: +labelled,
        ygap: +labelled,
        colorbar: {
          title: { text: "Regret" },
          tickvals: [-3, -2, -1, 0],
          ticktext: ["≤0.1%", "1%", "10%", "≥100%"],
          lenmode: "pixels",
          len: 200,
          y: 1,
          yanchor: "top",
          thickness: 14,
        },
      },
      {
        x: failures.map(({ x }) => x),
        y: failures.map(({ y }) => y),
        mode: "markers",
        hoverinfo: "skip",
        marker: { symbol: "x", size: labelled ? 7 : 3, color: ink },
      },
    ],
    layout: {
      height: labelled ? Math.max(420, 190 + 15 * rows.length) : 1200,
      xaxis: { ...algorithmAxis(entries), range: [-0.5, entries.length - 0.5] },
      yaxis: { ...namedAxis(labelled ? names.map(shortened) : []), range: [rows.length - 0.5, -0.5] },
    },
  };
}

function duels({ board, scores, rows, entries }) {
  const rates = entries.map((entry) =>
    entries.map((rival) => (entry === rival ? NaN : winRate(board, scores, rows, entry.column, rival.column))),
  );
  const cells = (valueOf) =>
    rates.map((line, y) => line.map((rate, x) => (Number.isNaN(rate) ? null : valueOf(rate, x, y))));
  return {
    description: "How often each algorithm beats each other one.",
    leastWidth: 300 + 22 * entries.length,
    traces: [
      {
        type: "heatmap",
        z: cells((rate) => 100 * rate),
        text: cells((rate) => (100 * rate).toFixed(0)).map((line) => line.map((text) => text ?? "")),
        hovertext: cells((rate, x, y) =>
          hover(entries[y].name, `beats ${entries[x].name}`, `${percent(rate, 0)} of the time`),
        ),
        texttemplate: "%{text}",
        textfont: { size: 10 },
        hoverongaps: false,
        zmin: 0,
        zmax: 100,
        xgap: 1,
        ygap: 1,
        colorscale: [
          [0, "#b35806"],
          [0.5, "#f7f7f7"],
          [1, "#2166ac"],
        ],
        colorbar: {
          title: { text: "Row wins" },
          ticksuffix: "%",
          lenmode: "pixels",
          len: 200,
          y: 1,
          yanchor: "top",
          thickness: 14,
        },
      },
    ],
    layout: {
      height: Math.max(420, 190 + 22 * entries.length),
      xaxis: algorithmAxis(entries),
      yaxis: { ...namedAxis(entries.map(({ name }) => name)), autorange: "reversed" },
    },
  };
}

function map({ board, scores, rows, entries }, { narrow }) {
  const winnerOf = (row) =>
    entries.find(({ column }) => scores.regret[row][column] === 0 && !board.failed[row][column]);
  const winners = new Map(rows.map((row) => [row, winnerOf(row)]));
  const frequent = [...new Set(winners.values())].sort((a, b) => b.wins.count - a.wins.count).slice(0, COLOURS.length);
  const points = (name, holds, marker) => {
    const shown = rows.filter((row) => holds(winners.get(row)));
    const { datasets } = board;
    return {
      name: label(name),
      mode: "markers",
      marker: { size: rows.length > 1000 ? 5 : 11, opacity: 0.85, ...marker },
      x: shown.map((row) => scores.position[row][0]),
      y: shown.map((row) => scores.position[row][1]),
      hovertext: shown.map((row) =>
        hover(
          datasets.name[row],
          datasets.domain[row],
          `${whole(datasets.rows[row])} rows`,
          `best: ${winners.get(row).name}`,
        ),
      ),
      customdata: shown.map((row) => datasets.page[row]),
    };
  };
  return {
    description: "A map of the data sets, by which algorithms do well on them.",
    traces: [
      ...frequent.map((entry, at) =>
        points(entry.name, (winner) => winner === entry, { color: COLOURS[at], symbol: SYMBOLS[at] }),
      ),
      points("another algorithm", (winner) => !frequent.includes(winner), { color: GREY, symbol: "circle-open" }),
    ],
    layout: {
      height: 560,
      xaxis: { showticklabels: false, title: { text: "First component" } },
      yaxis: { showticklabels: false, title: { text: "Second component" } },
      ...legend(narrow),
    },
  };
}

export const show = (chart, view, chosen) =>
  draw(chart, (look) => ({ pareto, regret, duels, map })[view](chosen, look));
