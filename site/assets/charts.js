// Plotly in the page's colours. It is large, so it loads only when a chart is wanted.
import { addressOf } from "./data.js";
import { element } from "./tables.js";

// Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes repeat the distinction.
export const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"];
export const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross", "triangle-down"];
export const GREY = "#8b949e";

await new Promise((resolve, reject) => {
  const script = element("script", { src: new URL("plotly.min.js", import.meta.url) });
  script.onload = resolve;
  script.onerror = () => reject(new Error("the charting library did not load"));
  document.head.append(script);
});

// Plotly reads some HTML in labels, and %{...} in templates.
export const label = (text) => text.replace(/[&<>%$]/g, (letter) => `&#${letter.charCodeAt(0)};`);
export const hover = (title, ...lines) => [`<b>${label(title)}</b>`, ...lines.map(label)].join("<br>");

const drawn = new Map();

// A point whose `customdata` names a page leads there. `make` runs again when the colours or the width change.
export async function draw(chart, make) {
  const isNew = !drawn.has(chart);
  drawn.set(chart, make);
  const style = getComputedStyle(chart);
  const [ink, paper, faint] = ["ink", "paper", "grid"].map((name) => style.getPropertyValue(`--chart-${name}`).trim());
  const { description, traces, layout, leastWidth = 0 } = make({ ink, narrow: chart.parentElement.clientWidth < 600 });
  const axis = { gridcolor: faint, zeroline: false, automargin: true };
  chart.setAttribute("role", "figure");
  chart.ariaLabel = description;
  await Plotly.react(
    chart,
    traces.map((trace) => ({ hoverinfo: "text", ...trace })),
    {
      width: Math.max(leastWidth, chart.parentElement.clientWidth),
      font: { family: style.fontFamily, color: ink, size: 12 },
      paper_bgcolor: paper,
      plot_bgcolor: paper,
      margin: { t: 30, r: 10, b: 10, l: 10 },
      hovermode: "closest",
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger must be able to scroll the page
      modebar: { bgcolor: paper, color: GREY, activecolor: ink },
      showlegend: false,
      ...layout,
      xaxis: { ...axis, ...layout.xaxis },
      yaxis: { ...axis, ...layout.yaxis },
    },
    { displaylogo: false, modeBarButtons: [["toImage", "resetScale2d"]] },
  );
  if (isNew)
    chart.on("plotly_click", ({ points }) => points[0].customdata && location.assign(addressOf(points[0].customdata)));
}

function redraw() {
  for (const [chart, make] of drawn) if (chart.offsetParent) draw(chart, make);
}
new MutationObserver(redraw).observe(document.body, { attributeFilter: ["data-md-color-scheme"] });
addEventListener("resize", redraw);
