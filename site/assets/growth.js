// On an algorithm's page: its cost against the size of the data.
import { COLOURS, draw, hover } from "./charts.js";
import { loadBoard } from "./data.js";
import { duration, size, whole } from "./format.js";

const COSTS = { seconds: ["Seconds to fit and score", duration], megabytes: ["Peak megabytes", size] };

export async function start(chart) {
  const { board: slug, column, cost, line } = chart.dataset;
  const { datasets, failed, [cost]: costs } = await loadBoard(slug);
  const [title, format] = COSTS[cost];
  const rows = [...costs.keys()].filter((row) => costs[row][column] > 0 && !failed[row][column]);
  const x = rows.map((row) => datasets.rows[row]);
  const [slope, intercept, fewest] = JSON.parse(line);
  const ends = slope === undefined ? [] : [fewest, Math.max(...x)];
  await draw(chart, () => ({
    description: `${title} against the number of rows.`,
    traces: [
      {
        x: ends,
        y: ends.map((end) => 10 ** intercept * end ** slope),
        mode: "lines",
        hoverinfo: "skip",
        line: { color: COLOURS[1] },
      },
      {
        x,
        y: rows.map((row) => costs[row][column]),
        mode: "markers",
        marker: { color: COLOURS[0], size: 8, opacity: 0.8 },
        hovertext: rows.map((row) =>
          hover(datasets.name[row], `${whole(datasets.rows[row])} rows`, format(costs[row][column])),
        ),
        customdata: rows.map((row) => datasets.page[row]),
      },
    ],
    layout: {
      height: 320,
      xaxis: { type: "log", dtick: 1, title: { text: "Rows" } },
      yaxis: { type: "log", tickformat: ",~r", nticks: 6, title: { text: title } },
    },
  }));
}
