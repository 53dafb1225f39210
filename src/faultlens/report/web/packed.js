// What the page carries in compressed form: the plotting library, and each board's data.

async function unpack(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

async function loadPlotly() {
  const script = document.createElement("script");
  script.textContent = await unpack("plotly");
  document.head.append(script);
}

/** A table that was stored by column, as rows. */
function records(columns) {
  const names = Object.keys(columns);
  return (columns[names[0]] ?? []).map((_, row) =>
    Object.fromEntries(names.map((name) => [name, columns[name][row]])),
  );
}

/** Values from their steps. A gap is null, and a value too wild to be summed comes as text. */
function summed({ scale, steps }) {
  let sum = 0;
  return steps.map((step) => (typeof step === "number" ? (sum += step) / scale : step && Number(step)));
}

/** A stored line with its steps summed up, and an empty point wherever the log pauses. */
function unfold({ steps, pauses, ...columns }) {
  const paused = new Set(pauses);
  const line = { time: [] };
  for (const name in columns) [line[name], columns[name]] = [[], summed(columns[name])];
  let time = 0;
  steps.forEach((step, row) => {
    time += step;
    for (const empty of paused.has(row) ? [true, false] : [false]) {
      line.time.push(time);
      for (const name in columns) line[name].push(empty ? null : columns[name][row]);
    }
  });
  return line;
}

function download(name, text) {
  // Without a byte order mark, Excel garbles names that are not ASCII.
  const file = new Blob([/[^\0-\x7f]/.test(text) ? "\ufeff" : "", text], { type: "text/csv" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name }).click();
}
