// Saves a Plotly chart as a picture for slides. Plotly draws it in the browser, so nothing is sent.

const WIDTH = 960;
const MIN_HEIGHT = 480;
const TITLE_ROOM = 48;
const NOTE_LINE = 17;
// The page's own font is not embedded in the file, so the picture names one that everyone has.
const FONT = "Arial, Helvetica, sans-serif";

function chartBeside(button) {
  let parent = button;
  while (!parent.querySelector(".js-plotly-plot")) parent = parent.parentElement;
  return parent.querySelector(".js-plotly-plot");
}

function withFont(value) {
  if (value?.constructor !== Object) return value;
  const entries = Object.entries(value);
  return Object.fromEntries(entries.map(([k, v]) => [k, k === "family" ? FONT : withFont(v)]));
}

function save(button) {
  const chart = chartBeside(button);
  const { format, title, name, note } = button.dataset;
  const page = getComputedStyle(document.querySelector(".stApp"));
  const layout = withFont(chart.layout);
  // On the page's own background, since the colours of the text were chosen for it.
  layout.paper_bgcolor = layout.plot_bgcolor = page.backgroundColor;
  const lines = note.split("\n");
  const room = TITLE_ROOM + NOTE_LINE * (lines.length + 1);
  const height = Math.max(layout.height ?? 0, MIN_HEIGHT) + room;
  const { t = 0, r = 0 } = layout.margin ?? {};
  layout.margin = { ...layout.margin, t: t + room, r: Math.max(r, 32) };
  layout.title = {
    text: title,
    font: { family: FONT, size: 20, color: page.color },
    subtitle: { text: lines.join("<br>"), font: { family: FONT, size: 13, color: page.color } },
    ...{ x: 0.02, xanchor: "left", xref: "container" },
    ...{ y: 1 - 16 / height, yanchor: "top", yref: "container" },
  };
  const scale = format === "png" ? 2 : 1;
  window.Plotly.downloadImage(
    { data: chart.data, layout },
    { format, filename: name, width: WIDTH, height, scale },
  );
}

export default function () {
  const onClick = (event) => {
    const button = event.target.closest?.(".save-chart button");
    if (button) save(button);
  };
  // A property holds one listener, however often this runs.
  document.body.onclick = onClick;
}
