// The keyboard's way to what a pointer does in a chart: read a point, open it, and zoom in on it.

const HINT = "Arrows, Page Up and Down, Home and End move between points. + and − zoom.";
const HOVER_MS = 100; // Plotly draws a label a moment after it is asked

// A chart as rows of points: one for each trace, line of a heat map, or named lane of dots.
function rowsOf(chart) {
  const rows = chart.data.flatMap((trace, curveNumber) => {
    if (trace.hoverinfo === "skip") return [];
    const point = (pointNumber, x, y) => ({ trace, curveNumber, pointNumber, x, y });
    if (trace.z) return trace.z.map((line, row) => line.map((_, column) => point(null, trace.x?.[column] ?? column, trace.y?.[row] ?? row)));
    return [trace.x.map((x, index) => point(index, x, trace.y[index])).filter(({ x, y }) => x !== null && y !== null)];
  });
  const { tickvals, range } = chart.layout.yaxis;
  const downwards = range[0] > range[1] ? tickvals : tickvals?.toReversed();
  const lanes = downwards?.map((lane) => rows.flat().filter(({ y }) => Math.round(y) === lane));
  return (lanes ?? rows).filter((row) => row.length).map((row) => row.sort((a, b) => a.x - b.x));
}

// Each key gives the next [row, point]. In a chart of one row, every arrow moves along it.
function move(key, [row, at], rows) {
  const { length } = rows[row];
  const leap = Math.ceil(length / 10);
  const turn = (by) => (rows.length > 1 ? [row + by, at] : [row, at + by]);
  const next = {
    ArrowLeft: [row, at - 1], ArrowRight: [row, at + 1], ArrowUp: turn(-1), ArrowDown: turn(1),
    PageUp: [row, at - leap], PageDown: [row, at + leap], Home: [row, 0], End: [row, length],
  }[key];
  if (!next) return null;
  const within = (index, list) => Math.max(0, Math.min(index, list.length - 1));
  const nextRow = within(next[0], rows);
  return [nextRow, within(next[1], rows[nextRow])];
}

function zoomOn(chart, point) {
  const ranges = ["x", "y"].flatMap((letter) => {
    const axis = `${letter}axis${point.trace[`${letter}axis`]?.slice(1) ?? ""}`;
    const { range: [from, to], fixedrange } = chart.layout[axis];
    const reach = (to - from) / 4;
    const centre = point[letter];
    return fixedrange || !Number.isFinite(centre) ? [] : [[`${axis}.range`, [centre - reach, centre + reach]]];
  });
  return Plotly.relayout(chart, Object.fromEntries(ranges));
}

// `open` follows a point's customdata, and `redraw` brings back the whole chart.
export function addKeys(chart, { open, redraw }) {
  const hasLinks = chart.data.some((trace) => trace.customdata);
  const hint = hasLinks ? `${HINT} Enter opens a point.` : HINT;
  const voice = Object.assign(document.createElement("span"), { className: "visually-hidden", role: "status" });
  Object.assign(chart, { tabIndex: 0, role: "application", ariaRoleDescription: "chart", ariaDescription: hint });
  chart.append(voice);
  let place = null;

  function show({ trace, curveNumber, pointNumber, x, y }) {
    const where = trace.z ? { xval: x, yval: y } : [{ curveNumber, pointNumber }];
    Plotly.Fx.hover(chart, where, (trace.xaxis ?? "x") + (trace.yaxis ?? "y"));
    setTimeout(() => {
      const label = chart.querySelector(".hovertext");
      label?.scrollIntoView({ block: "nearest", inline: "nearest" });
      const lines = [...chart.querySelectorAll(".hovertext :is(.line, text:not(:has(.line)))")];
      voice.textContent = lines.map((line) => line.textContent).join(", ");
    }, HOVER_MS);
  }

  chart.addEventListener("blur", () => Plotly.Fx.unhover(chart));
  chart.addEventListener("keydown", async (event) => {
    const rows = rowsOf(chart);
    if (event.target !== chart || event.ctrlKey || event.metaKey || event.altKey || !rows.length) return;
    const current = () => rows[place[0]][place[1]];
    const next = move(event.key, place ?? [0, 0], rows);
    if (next) {
      event.preventDefault();
      place = place || !event.key.startsWith("Arrow") ? next : [0, 0];
    } else if (!place) return;
    else if (event.key === "Enter") return open(current().trace.customdata?.[current().pointNumber]);
    else if (["+", "="].includes(event.key)) await zoomOn(chart, current());
    else if (event.key === "-") await redraw();
    else return;
    show(current());
  });
}
