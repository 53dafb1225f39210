// One analysis's timeline, its list of alarms, and the close-up of the chosen alarm.

const PAGE = 50; // alarms in the list at a time
const DAY = 864e5;
const ORDERS = {
  latest: (a, b) => b.end - a.end,
  largest: (a, b) => b.size - a.size,
  earliest: (a, b) => a.start - b.start,
};

/** A copy of a template, with text put into its slots. Nothing is ever parsed as HTML. */
function fill(template, texts) {
  const node = document.getElementById(template).content.firstElementChild.cloneNode(true);
  for (const slot of node.querySelectorAll("[data-slot]")) {
    slot.textContent = texts[slot.dataset.slot] ?? "";
    slot.hidden = !slot.textContent && slot.tagName !== "TD";
  }
  return node;
}

class Board {
  constructor(root, data) {
    Object.assign(this, { root, data });
    this.alarms = new Map(records(data.alarms).map((a) => [a.id, { ...a, sensors: [], marks: [] }]));
    for (const part of ["sensors", "marks"])
      for (const row of records(data[part])) this.alarms.get(row.id)[part].push(row);
    this.assets = new Map(records(data.assets).map((asset) => [asset.asset, asset]));
    this.lines = new Map(data.lines.map(([asset, sensor, line]) => [JSON.stringify([asset, sensor]), line]));
    this.faults = records(data.faults);
    this.timeline = new Chart(this.$(".timeline"), (points) => this.clicked(points));
    this.closeUps = [];
    this.listen();
  }

  $(selector) {
    return this.root.querySelector(selector);
  }

  line(asset, sensor) {
    return unfold(this.lines.get(JSON.stringify([asset, sensor])));
  }

  /** The alarms of the asset on the timeline. */
  get own() {
    return [...this.alarms.values()].filter((alarm) => alarm.asset === this.asset);
  }

  /** Whether the list holds the alarms of all assets. */
  get everyone() {
    return this.$(".scope")?.value === "all";
  }

  listen() {
    const actions = {
      whole: () => this.timeline.zoom(this.timeline.home),
      last: ({ days }) => this.timeline.zoom([this.timeline.home[1] - days * DAY, this.timeline.home[1]]),
      alarm: () => this.timeline.zoom([this.chosen.since, this.chosen.until]),
      history: () => this.closeUps.forEach((chart) => chart.zoom(this.$("[data-action=history]").checked ? this.timeline.home : chart.home)),
      earlier: () => this.step(-1),
      later: () => this.step(1),
      turn: ({ by }) => this.turn(this.page + Number(by)),
      download: ({ file }) => download(file, this.data.files[file]),
    };
    this.root.addEventListener("click", ({ target }) => {
      const given = target.closest("[data-action]")?.dataset;
      if (given) actions[given.action](given);
    });
    const picker = this.$(".asset");
    picker?.addEventListener("change", () => this.open([...this.assets.keys()][picker.selectedIndex]));
    for (const control of this.root.querySelectorAll(".filters > *")) control.addEventListener("input", () => this.list());
    const keys = (element, handlers) => element?.addEventListener("keydown", (event) => {
      if (!handlers[event.key]) return;
      event.preventDefault();
      handlers[event.key]();
    });
    keys(this.$(".timeline"), { ArrowLeft: actions.earlier, ArrowRight: actions.later });
    keys(this.$(".list"), { ArrowUp: () => this.move(-1), ArrowDown: () => this.move(1) });
  }

  /** Show an asset, and one of its alarms: by default the one that ranks it. */
  async open(asset, id = this.assets.get(asset).alarm) {
    const alarm = this.alarms.get(id);
    this.chosen = alarm;
    if (asset !== this.asset) {
      this.asset = asset;
      this.list();
      await this.drawTimeline();
    }
    if (alarm !== this.chosen) return; // another was chosen meanwhile
    if (!this.alarms.size) return;
    this.$(".detail").hidden = !alarm;
    this.$("[data-action=alarm]").disabled = !alarm;
    this.highlight();
    if (alarm) await this.explain(alarm);
  }

  choose(alarm) {
    return alarm && this.open(alarm.asset, alarm.id);
  }

  step(by) {
    const own = this.own.sort(ORDERS.earliest);
    this.choose(own[own.indexOf(this.chosen) + by]);
  }

  async move(by) {
    const from = this.alarms.get(Number(document.activeElement.dataset.alarm));
    const next = this.listed[this.listed.indexOf(from) + by];
    if (!from || !next) return;
    await this.choose(next);
    this.$(".list [aria-current]")?.focus();
  }

  /** A click means the sign under it, or else the nearest alarm if one is close. */
  clicked(points) {
    const sign = points.find((point) => point.customdata);
    if (sign) return this.choose(this.alarms.get(sign.customdata));
    const [time, [since, until]] = [instant(points[0].x), this.timeline.range];
    const away = (alarm) => Math.max(alarm.start - time, time - alarm.end, 0);
    const [nearest] = this.own.sort((a, b) => away(a) - away(b));
    if (nearest && away(nearest) < (until - since) / 50) this.choose(nearest);
  }

  drawTimeline() {
    const [about, line] = [this.assets.get(this.asset), this.line(this.asset, null)];
    const faults = this.faults.filter((fault) => fault.asset === this.asset);
    const [first, last] = [line.time[0], line.time.at(-1)];
    const trained = about.trained_to > first ? [{ start: first, end: about.trained_to }] : [];
    const extras = [stretches(trained, "training", GREY), ...faultTraces(faults), ...alarmTraces(this.own)];
    if (this.$(".asset")) this.$(".asset").selectedIndex = [...this.assets.keys()].indexOf(this.asset);
    for (const button of this.root.querySelectorAll("[data-days]")) button.hidden = last - first < 1.5 * DAY * button.dataset.days;
    const margin = (last - first) / 150;
    return this.timeline.draw(line, this.data.labels, extras, [first - margin, last + margin], {
      title: this.data.labels.title, headroom: faults.length ? 0.24 : 0.14,
    });
  }

  list() {
    if (!this.alarms.size) return;
    const words = this.$(".search").value.toLowerCase().split(/\s+/);
    const text = (a) => `${a.asset} ${a.when} ${a.what} ${a.tag} ${a.sensors.map((s) => s.sensor)}`.toLowerCase();
    const among = this.everyone ? [...this.alarms.values()] : this.own;
    this.listed = among.filter((a) => words.every((word) => text(a).includes(word))).sort(ORDERS[this.$(".order").value]);
    this.turn(0);
  }

  entry(alarm, named) {
    const item = fill("alarm-entry", { ...alarm, asset: named ? alarm.asset : "" });
    item.firstElementChild.dataset.alarm = alarm.id;
    if (alarm === this.chosen) item.firstElementChild.ariaCurrent = "true";
    return item;
  }

  turn(page) {
    const [first, count] = [(this.page = page) * PAGE, this.listed.length];
    const shown = this.listed.slice(first, first + PAGE);
    this.$(".list ol").replaceChildren(...shown.map((alarm) => this.entry(alarm, this.everyone)));
    this.$(".list").scrollTop = 0;
    this.$(".count").textContent = count ? `${first + 1} to ${first + shown.length} of ${count.toLocaleString("en")}` : "No alarm";
    const [back, on] = this.root.querySelectorAll("[data-action=turn]");
    Object.assign(back, { hidden: count <= PAGE, disabled: !page });
    Object.assign(on, { hidden: count <= PAGE, disabled: first + PAGE >= count });
  }

  highlight() {
    const [alarm, box] = [this.chosen, this.$(".list")];
    this.timeline.point(alarm?.at, alarm?.id);
    const place = this.listed.indexOf(alarm);
    if (place >= 0 && Math.floor(place / PAGE) !== this.page) this.turn(Math.floor(place / PAGE));
    box.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const item = this.$(".list ol").children[place % PAGE];
    if (!item) return;
    item.firstElementChild.ariaCurrent = "true";
    // Not scrollIntoView, which would move the page too.
    box.scrollTop = Math.min(item.offsetTop, Math.max(box.scrollTop, item.offsetTop + item.offsetHeight - box.clientHeight));
  }

  async explain(alarm) {
    const detail = fill("alarm-detail", { ...alarm, title: `Alarm ${alarm.id}${alarm.asset && ` of ${alarm.asset}`}` });
    const own = this.own.sort(ORDERS.earliest);
    detail.querySelector("[data-action=earlier]").disabled = alarm === own[0];
    detail.querySelector("[data-action=later]").disabled = alarm === own.at(-1);
    detail.querySelector("tbody").append(...alarm.sensors.map((sensor, rank) => {
      const row = fill("sensor-row", { ...sensor, share: `${Math.round(100 * sensor.share)}%` });
      row.querySelector(".bar").style.width = `${100 * sensor.share}%`;
      Object.assign(row.querySelector("input"), { checked: rank < 3, onchange: () => this.drawCloseUps(alarm) });
      return row;
    }));
    const like = [...this.alarms.values()].filter((a) => a.pattern === alarm.pattern && a.start < alarm.start).sort(ORDERS.latest);
    like.sort((a, b) => (b.asset === alarm.asset) - (a.asset === alarm.asset));
    detail.querySelector(".like p").textContent = like.length
      ? `${like.length.toLocaleString("en")} with a like cause${like.length > 5 ? ", among them" : ""}:`
      : "None: this is the first of its kind.";
    detail.querySelector(".like ol").append(...like.slice(0, 5).map((a) => this.entry(a, a.asset !== alarm.asset)));
    // The button that had the keyboard's focus is about to be replaced.
    const focused = this.$(".detail :focus");
    this.$(".detail").replaceChildren(detail);
    if (focused) (detail.querySelector(`[data-action="${focused.dataset.action}"]:enabled`) ?? detail).focus({ preventScroll: true });
    await this.drawCloseUps(alarm);
  }

  drawCloseUps(alarm) {
    const ticked = this.root.querySelectorAll(".detail tbody input");
    const { labels } = this.data;
    const panels = alarm.sensors.filter((_, rank) => ticked[rank].checked).map(({ sensor, unit, level }) => {
      const line = this.line(alarm.asset, sensor);
      const marks = alarm.marks.filter((mark) => mark.sensor === sensor);
      const levels = line.reference || level === null ? [] : [level];
      return [sensor, unit, line, { value: "observed", reference: "expected", levels, level: "expected" }, marks];
    });
    if (labels.target) panels.unshift([labels.target, labels.unit, this.line(alarm.asset, null), { ...labels, wholeBand: true }, []]);
    this.$("[data-action=history]").checked = false;
    for (const chart of this.closeUps) Plotly.purge(chart.element);
    this.$(".close-ups").replaceChildren(...panels.map(([name]) => fill("close-up", { name })));
    this.closeUps = [...this.root.querySelectorAll(".close-up .plot")].map((element) => new Chart(element));
    return Promise.all(panels.map(([, title, line, names, marks], n) => {
      const chart = this.closeUps[n];
      chart.onZoom = (range) => this.closeUps.forEach((each) => each.zoom(range));
      const extras = [stretches([alarm], "alarm", RED, [0, 1], "24"), stretches(marks, "led to the forecast", GREEN, [0, 1], "44")];
      return chart.draw(line, names, extras, [alarm.since, alarm.until], { title });
    }));
  }
}

const boards = new Map();
let library;

/** A board is unpacked and drawn when it is first needed. */
function board(root) {
  const made = async () => {
    const [text] = await Promise.all([unpack(root.dataset.board), (library ??= loadPlotly())]);
    const it = new Board(root, JSON.parse(text));
    await it.open(it.assets.keys().next().value);
    root.ariaBusy = "false";
    return it;
  };
  if (!boards.has(root)) boards.set(root, made());
  return boards.get(root);
}

// Findings, ranked assets, known faults and the lists all point to an alarm or an asset.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("[data-alarm], [data-asset]");
  if (!link) return;
  event.preventDefault();
  const root = (link.closest(".analysis") ?? document.getElementById(link.hash.slice(1))).querySelector(".board");
  const inside = root.contains(link);
  const it = await board(root);
  await ("alarm" in link.dataset ? it.choose(it.alarms.get(Number(link.dataset.alarm))) : it.open(link.dataset.asset));
  if (!inside) {
    root.scrollIntoView();
    it.$(".timeline").focus({ preventScroll: true });
  } else if (it.$(".detail").getBoundingClientRect().top > innerHeight - 120 || !link.isConnected) {
    it.$(".detail").scrollIntoView({ block: "nearest" });
  }
});

const roots = document.querySelectorAll(".board");
const approach = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && board(entry.target)),
  { rootMargin: "400px" },
);
roots.forEach((root) => approach.observe(root));
if (roots.length) board(roots[0]);
