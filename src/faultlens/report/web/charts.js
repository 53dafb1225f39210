// The plots. Times are milliseconds on the site's clock, and never meet the browser's zone.

const [BLUE, RED, GREEN, AMBER, INK, GREY] = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#1d2329", "#8a949e"];

// plotly would read a number as the browser's local time, so it gets text without a zone.
const stamp = (time) => (time === null ? null : new Date(time).toISOString().slice(0, -1));
const instant = (text) => Date.parse(text.replace(" ", "T").replace(/^[\d-]{10}$/, "$&T00").replace(/T\d\d$/, "$&:00") + "Z");

/** plotly reads tags and entities in its labels. */
const literal = (text) => text.replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`);
const wrapped = (text) => text.match(/\S.{0,56}(?=\s|$)|\S{1,57}/g).map(literal).join("<br>");

/** Stretches of time as one trace, which stays quick where thousands of shapes would not. */
function stretches(spans, name, colour, [bottom, top] = [0, 1], opacity = "26") {
  // Those that stand on the axis are joined out of sight, into a single outline.
  const [foot, close] = bottom ? [bottom, [null]] : [-0.05, []];
  return {
    x: spans.flatMap(({ start, end }) => [start, start, end, end, ...close]).map(stamp),
    y: spans.flatMap(() => [foot, top, top, foot, ...close]),
    yaxis: "y2", name, mode: "lines", fill: "toself", fillcolor: colour + opacity,
    line: { width: 1, color: colour + opacity, simplify: false }, hoverinfo: "skip",
  };
}

/** A line, and a dot for each point that pauses cut off on both sides. */
function curve(x, y, name, line) {
  const alone = y.flatMap((value, i) => (value !== null && (y[i - 1] ?? y[i + 1] ?? null) === null ? [i] : []));
  return [
    { x, y, name, line, legendgroup: name, mode: "lines", hovertemplate: "%{y:.6~g}" },
    { x: alone.map((i) => x[i]), y: alone.map((i) => y[i]), legendgroup: name, showlegend: false,
      mode: "markers", marker: { size: 3, color: line.color }, hoverinfo: "skip" },
  ];
}

/** A band is filled piece by piece, or it would bridge the pauses. */
function band({ time, low, high }) {
  const outline = { x: [], y: [] };
  let piece = [];
  for (let i = 0; i <= time.length; i++) {
    if ((low[i] ?? null) !== null) { piece.push(i); continue; }
    const back = [...piece].reverse();
    outline.x.push(piece.map((j) => time[j]), back.map((j) => time[j]), null);
    outline.y.push(piece.map((j) => high[j]), back.map((j) => low[j]), null);
    piece = [];
  }
  return { x: outline.x.flat().map(stamp), y: outline.y.flat(), name: "band", mode: "none",
    fill: "toself", fillcolor: AMBER + "38", hoverinfo: "skip" };
}

/** A line's values beside what they are held against: a threshold, a forecast, an expectation. */
function curves(line, { value, reference, levels = [], level = "limit" }) {
  const x = line.time.map(stamp);
  const [against, dashed] = [{ color: AMBER, width: 1.5 }, { color: INK, width: 1, dash: "dash", shape: "hv" }];
  // A threshold needs only the points at which it changes.
  const turns = (y) => y.flatMap((at, i) => (at !== null && (at !== y[i - 1] || i === y.length - 1) ? [i] : []));
  const threshold = (y, at = turns(y)) => curve(at.map((i) => x[i]), at.map((i) => y[i]), reference, dashed);
  return [
    ...(line.low ? [band(line)] : []),
    ...(reference === "threshold" ? threshold(line.reference) : line.reference ? curve(x, line.reference, reference, against) : []),
    ...curve(x, line.value, value, { color: BLUE, width: 1.2 }),
    ...levels.map((y, n) => ({
      x: [x[0], x.at(-1)], y: [y, y], name: level, showlegend: !n, mode: "lines", hoverinfo: "skip",
      line: level === "limit" ? dashed : against,
    })),
  ];
}

/** The vertical range that holds what lies between two times. */
function fitted(line, { levels = [], log, wholeBand }, [since, until], headroom) {
  let [low, high, floor] = [Math.min(...levels), Math.max(...levels), Infinity];
  line.time.forEach((time, i) => {
    if (time < since || time > until) return;
    floor = Math.min(floor, line.reference?.[i] ?? Infinity);
    for (const value of [line.value[i], line.reference?.[i], ...(wholeBand ? [line.low?.[i], line.high?.[i]] : [])])
      if ((value ?? null) !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  });
  if (low > high) return undefined;
  if (log) [low, high] = [Math.log10(Math.max(low, floor / 8)), Math.log10(high)];
  const span = high - low || Math.abs(high) / 10 || 1;
  return [low - 0.06 * span, high + headroom * span];
}

/** A plot that zooms in time only, and fits its height to what is then in view. */
class Chart {
  constructor(element, onClick) {
    Object.assign(this, { element, onClick });
  }

  async draw(line, labels, extras, range, { title, headroom = 0.08 }) {
    Object.assign(this, { line, labels, headroom, home: range });
    const height = fitted(line, labels, range, headroom);
    const axis = { gridcolor: "#eceff2", linecolor: "#b9c1c9", zeroline: false, automargin: true };
    const layout = {
      font: { family: getComputedStyle(this.element).fontFamily, size: 12, color: INK },
      margin: { l: 58, r: 10, t: 6, b: 40 }, hovermode: "x", dragmode: "zoom",
      hoverlabel: { align: "left" }, paper_bgcolor: "#0000", plot_bgcolor: "#0000", showlegend: true,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal", itemclick: false, itemdoubleclick: false },
      xaxis: { ...axis, type: "date", range: range.map(stamp), showline: true, hoverformat: "%d %b %Y %H:%M:%S", tickangle: 0,
        tickformatstops: [
          { dtickrange: [null, 59e3], value: "%H:%M:%S\n%d %b %Y" },
          { dtickrange: [60e3, 863e5], value: "%H:%M\n%d %b %Y" },
          { dtickrange: [864e5, 20 * 864e5], value: "%d %b\n%Y" },
          { dtickrange: [21 * 864e5, null], value: "%b\n%Y" },
        ] },
      yaxis: { ...axis, type: labels.log ? "log" : "linear", fixedrange: true, title: { text: literal(title), standoff: 6, font: { size: 12 } },
        range: height, tickformat: "~g", ...(labels.log && { dtick: height[1] - height[0] < 3.5 ? "D2" : 1 }), minorloglabels: "complete" },
      yaxis2: { overlaying: "y", range: [0, 1], fixedrange: true, visible: false },
    };
    const fresh = !this.element.data;
    const config = { displayModeBar: false, responsive: true, typesetMath: false, doubleClick: false, showTips: false };
    await Plotly.react(this.element, [...curves(line, labels), ...extras], layout, config);
    if (!fresh) return;
    this.element.on("plotly_relayout", (change) => "xaxis.range[0]" in change && this.onZoom(this.range));
    this.element.on("plotly_afterplot", () => this.placeFlag());
    this.element.on("plotly_doubleclick", () => this.onZoom(this.home));
    this.element.on("plotly_click", ({ points }) => this.onClick?.(points));
  }

  get range() {
    return this.element.layout.xaxis.range.map(instant);
  }

  /** Point to one moment, and bring it into view. Without a time, to none. */
  async point(time, text) {
    const [since, until] = this.range;
    const shift = time < since || time > until ? time - (since + until) / 2 : 0;
    this.pointed = { time, text };
    if (shift) await this.zoom([since + shift, until + shift]);
    this.placeFlag();
  }

  /** The flag is not one of plotly's annotations, whose every move redraws all lines. */
  placeFlag() {
    if (!this.pointed) return;
    const [[since, until], area] = [this.range, this.element.querySelector(".nsewdrag")];
    const place = (this.pointed.time - since) / (until - since);
    const flag = Object.assign(this.element.nextElementSibling, { textContent: this.pointed.text, hidden: !(place >= 0 && place <= 1) });
    const { x, y, width } = area.getBBox();
    Object.assign(flag.style, { left: `${x + place * width}px`, top: `${y}px` });
  }

  onZoom(range) {
    return this.zoom(range);
  }

  zoom(range) {
    const height = fitted(this.line, this.labels, range, this.headroom);
    return Plotly.relayout(this.element, { "xaxis.range": range.map(stamp), ...(height && { "yaxis.range": height }) });
  }
}

/** Known faults: a bar above the line for as long as each showed, and a sign at its failure or start. */
function faultTraces(faults) {
  const signs = { found: ["circle", GREEN], missed: ["x", INK], "not counted": ["circle-open", GREY] };
  return Object.entries(signs).flatMap(([verdict, [symbol, color]]) => {
    const own = faults.filter((fault) => fault.verdict === verdict);
    return [
      { ...stretches(own.filter((f) => f.onset_known), "", color, [0.87, 0.89], "aa"), showlegend: false },
      { x: own.map((f) => stamp(f.at)), y: own.map(() => 0.88), yaxis: "y2", name: `fault ${verdict}`,
        text: own.map((f) => wrapped(`${f.label}, ${f.when}: ${verdict}`)), hovertemplate: "%{text}<extra></extra>",
        mode: "markers", marker: { symbol, color, size: 10 } },
    ];
  });
}

/** Every alarm is shaded, but only so many of the largest get a sign, each of which is an element. */
function alarmTraces(all, most = 600) {
  const alarms = [...all].sort((a, b) => b.size - a.size).slice(0, most).sort((a, b) => a.at - b.at);
  return [
    { ...stretches(all, "", RED, [0, 0.96], "24"), showlegend: false },
    { x: alarms.map((a) => stamp(a.at)), y: alarms.map(() => 0.96), yaxis: "y2", name: "alarm",
      customdata: alarms.map((a) => a.id), text: alarms.map((a) => wrapped(`Alarm ${a.id}: ${a.what}`)),
      hovertemplate: "%{text}<extra></extra>", mode: "markers",
      marker: { symbol: "triangle-down", color: RED, size: alarms.length > 200 ? 7 : 11 } },
  ];
}
