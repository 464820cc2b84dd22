// Draws each <div class="chart">, which holds a Plotly figure as JSON.
//
// A figure names its colours as "var(--token)". Its text is plain: markup in it is shown as typed,
// and "\n" starts a line. Clicking a point whose customdata is a path opens that path. A figure with
// "lasso": "/path/?query&lasso=" opens that address, followed by the outline's corners x,y,x,y...
import { addKeys } from "./chart-keys.js";

const figures = new WeakMap();
const darkMode = matchMedia("(prefers-color-scheme: dark)");
const narrow = matchMedia("(max-width: 44rem)");

// A token holds light-dark(), which only an element's computed style resolves.
function resolveColour(token) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = token;
  const colour = getComputedStyle(probe).color;
  probe.remove();
  return colour;
}

function prepare(value, colours, key = "") {
  if (Array.isArray(value)) return value.map((item) => prepare(item, colours, key));
  if (value && typeof value === "object") {
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, prepare(item, colours, name)]));
  }
  if (typeof value !== "string" || key === "customdata" || key.endsWith("template")) return value;
  if (/color/.test(key) && value.startsWith("var(--")) return (colours[value] ??= resolveColour(value));
  return value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("\n", "<br>");
}

function houseStyle() {
  const axis = { automargin: true, gridcolor: "var(--line)", linecolor: "var(--line)", zerolinecolor: "var(--edge)", ticklabelstandoff: 4, title: { standoff: 8 } };
  return {
    layout: {
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      font: { family: getComputedStyle(document.body).fontFamily, size: narrow.matches ? 10.5 : 12, color: "var(--muted)" },
      colorway: ["var(--from-code)", "var(--from-crowd)", "var(--good)", "var(--from-column)", "var(--bad)", "var(--warn)", "var(--text)"],
      margin: { l: 8, r: 18, t: 8, b: 8 },
      xaxis: axis,
      yaxis: axis,
      hovermode: "closest",
      hoverlabel: { bgcolor: "var(--surface)", bordercolor: "var(--edge)", font: { color: "var(--text)" } },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "var(--edge)", activecolor: "var(--accent)" },
    },
  };
}

function draw(chart) {
  const figure = figures.get(chart);
  // On a touch screen a drag has to scroll the page, until the lasso is picked from the toolbar.
  const isTouch = matchMedia("(pointer: coarse)").matches;
  const dragmode = isTouch ? false : figure.lasso ? "lasso" : "zoom";
  const plain = { data: figure.data, layout: { height: 320, dragmode, template: houseStyle(), ...figure.layout } };
  const { data, layout } = prepare(plain, {});
  return Plotly.react(chart, data, layout, {
    responsive: true,
    displayModeBar: isTouch ? Boolean(figure.lasso) : "hover",
    displaylogo: false,
    showSendToCloud: false,
    modeBarButtons: [[...(figure.lasso ? ["lasso2d"] : []), "zoom2d", "resetScale2d", "toImage"]],
  });
}

function open(customdata) {
  if (typeof customdata === "string" && /^\/\w/.test(customdata)) location.assign(customdata);
}

async function start(chart) {
  const figure = JSON.parse(chart.querySelector("script").textContent);
  figures.set(chart, figure);
  await draw(chart);
  chart.on("plotly_click", ({ points: [{ customdata }] }) => open(customdata));
  addKeys(chart, { open, redraw: () => draw(chart) });
  chart.on("plotly_selected", (selection) => {
    if (!figure.lasso || !selection?.lassoPoints) return;
    const { x, y } = selection.lassoPoints;
    const step = Math.ceil(x.length / 40);
    const corners = x.flatMap((_, index) => (index % step ? [] : [x[index], y[index]]));
    location.assign(figure.lasso + corners.map((number) => encodeURIComponent(+number.toPrecision(7))).join(","));
  });
  chart.dataset.drawn = "";
}

const charts = [...document.querySelectorAll(".chart")];
charts.forEach(start);
for (const query of [darkMode, narrow]) query.addEventListener("change", () => charts.forEach(draw));
