// Brings each page's interactive parts to life. A part's code loads only where it is used.
import { enhanceTables } from "./tables.js";

enhanceTables();

const leaderboard = document.querySelector("#leaderboard[data-board]");
if (leaderboard) import("./leaderboard.js").then(({ start }) => start(leaderboard));

for (const chart of document.querySelectorAll(".chart.growth")) {
  import("./growth.js").then(({ start }) => start(chart));
}
