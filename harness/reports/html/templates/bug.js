// Opens the cell that the address names, and shows its evidence.
const heat = document.querySelector(".heat");
const panel = document.getElementById("cell");
// In the order of `_cell_data` in bug_page.py.
const FIELDS = "detail tail lock outcome python at seconds memory cutoff relaxed counts value baseline isolated";

const cellLink = (row, column) => heat.tBodies[0].rows[row]?.cells[column + 1]?.querySelector("a");

function result(row, column) {
  const values = data.rows[row].cells[column];
  if (!values) return null;
  const found = Object.fromEntries(FIELDS.split(" ").map((name, at) => [name, values[at]]));
  for (const name of ["detail", "tail", "lock"]) found[name] = data.texts[found[name]];
  return found;
}

function versions(found) {
  return new Map([["python", found.python], ...found.lock.split(" ").map((pin) => pin.split("=="))]);
}

function outcome(row, column) {
  const cell = cellLink(row, column);
  const swatch = make("span", cell.textContent);
  swatch.className = cell.className.replace(/ (change|fixed|regressed)/g, "");
  swatch.ariaHidden = true;
  return [swatch, cell.title.slice(data.releases[column].length + 2)];
}

const isDecided = (row, column) => ["clean", "reproduced"].includes(result(row, column)?.outcome);

// Returns the column of the nearest decided cell in one direction, or null.
function decidedNeighbour(row, column, step) {
  let other = column + step;
  while (other in data.releases && !isDecided(row, other)) other += step;
  return other in data.releases ? other : null;
}

function difference(row, from, to, kind) {
  if (from === null || to === null || !result(row, from)?.lock || !result(row, to)?.lock) return null;
  const [before, after] = [versions(result(row, from)), versions(result(row, to))];
  const moved = [...new Set([...before.keys(), ...after.keys()])].filter((name) => before.get(name) !== after.get(name));
  moved.sort((a, b) => (b === data.subject) - (a === data.subject) || a.localeCompare(b));
  const end = (column) => [link(data.releases[column], cellLink(row, column).getAttribute("href")), make("small", outcome(row, column)[1])];
  const lines = moved.map((name) =>
    make("tr", make("th", name), [before.get(name) ?? "absent", "→", after.get(name) ?? "absent"].map((text) => make("td", text))),
  );
  return make(`div.difference.${kind}`, make("h3", `${counted(moved.length, "difference")} from `, end(from), " to ", end(to)), make("table", lines));
}

// Returns how a cell's packages differ from its decided neighbours'; inside a change, how those of its ends do.
function differences(row, column) {
  const [earlier, later] = [-1, 1].map((step) => decidedNeighbour(row, column, step));
  const isInChange = !isDecided(row, column) && earlier !== null && later !== null && result(row, earlier).outcome !== result(row, later).outcome;
  if (isInChange) return [difference(row, earlier, later, "across")];
  return [difference(row, earlier, column, "earlier"), difference(row, column, later, "later")];
}

function bringIntoView(row, column) {
  const scroller = heat.parentElement;
  const [box, frame] = [cellLink(row, column).getBoundingClientRect(), scroller.getBoundingClientRect()];
  const edge = heat.rows[0].cells[0].getBoundingClientRect().right;
  if (box.left - box.width < edge || box.right > frame.right) scroller.scrollLeft += box.left - (edge + frame.right) / 2;
}

function facts(found) {
  const listed = {
    Python: found.python,
    "Packages from before": found.cutoff?.slice(0, 16).replace("T", " ").concat(" UTC"),
    Measured: found.at.slice(0, 10),
    Took: found.seconds && `${found.seconds.toFixed(1)} s`,
    "Peak memory": found.memory && `${Math.round(found.memory / 2 ** 20)} MiB`,
    Runs: found.counts && Object.entries(found.counts).map(([name, count]) => `${count} ${name}`).join(", "),
    Value: found.value?.toPrecision(4),
    Baseline: found.baseline?.toPrecision(4),
    Sandbox: !found.isolated && "none",
  };
  const known = Object.entries(listed).filter(([, value]) => value);
  return make("dl.facts", known.map(([name, value]) => make("div", make("dt", name), make("dd", value))));
}

function clearCurrent() {
  for (const each of heat.querySelectorAll("[aria-current]")) Object.assign(each, { ariaCurrent: null, tabIndex: -1 });
}

function show(row, column) {
  const [series, found, cell] = [data.rows[row], result(row, column), cellLink(row, column)];
  clearCurrent();
  Object.assign(cell, { ariaCurrent: "true", tabIndex: 0 });
  const [swatch, word] = outcome(row, column);
  const locked = series.today && found?.lock ? " --locked" : "";
  const command = data.quoted[column] && series.command.replace("%RELEASE%", () => data.quoted[column]) + locked;
  const pins = found?.lock ? found.lock.split(" ") : [];
  const output = found?.tail && make("pre.output", found.tail);
  const parts = [
    make("header", swatch, make("h2", `${data.subject} ${data.releases[column]}: ${word}`), make("span", series.name)),
    found?.detail && make("p.detail", found.detail),
    found && facts(found),
    output && [make("h3", "End of the output"), output],
    command && [make("h3", found ? "Run it again" : "Run it"), withCopyButton(make("div.copyable", make("pre.command", command)))],
    found && series.here && make("p.more", "This result is from --here, with the packages that were installed. The command makes an environment of its own."),
    make("div.neighbours", differences(row, column)),
    found?.relaxed.length && [make("h3", "Relaxed to make it install"), make("ul.relaxed", found.relaxed.map((each) => make("li", each)))],
    pins.length && make("details", make("summary", `Lock (${pins.length})`), withCopyButton(make("div.copyable", make("pre.lock", pins.join("\n"))))),
  ];
  panel.replaceChildren(...parts.flat().filter(Boolean));
  panel.hidden = false;
  if (output) output.scrollTop = output.scrollHeight;
  bringIntoView(row, column);
}

function locate(anchor) {
  const cut = anchor.indexOf("/");
  const row = data.rows.findIndex((each) => each.id === anchor.slice(0, cut));
  const column = data.releases.indexOf(anchor.slice(cut + 1));
  return row >= 0 && column >= 0 ? [row, column] : null;
}

// Opens the cell of the address, says that the page lacks it, or with no address opens the latest change.
function openAddress() {
  const anchor = location.hash.slice(1);
  const named = locate(anchor);
  if (named) {
    show(...named);
  } else if (anchor) {
    clearCurrent();
    cellLink(0, 0).tabIndex = 0;
    panel.replaceChildren(make("p.notice", "This page has no cell ", make("code", anchor), ". Choose one of those above."));
    panel.hidden = false;
  } else {
    show(...locate(data.opened));
    bringIntoView(...locate(data.inView));
  }
  if (anchor && !heat.querySelector(":focus-visible")) panel.firstChild.scrollIntoView({ block: "nearest" });
}

if (heat) {
  for (const cell of heat.querySelectorAll("a")) cell.tabIndex = -1;
  if (heat.classList.contains("roomy")) {
    data.rows.forEach((series, row) =>
      series.cells.forEach((_, column) => {
        const python = result(row, column)?.python;
        if (python) cellLink(row, column).dataset.python = `py ${python.split(".", 2).join(".")}`;
      }),
    );
  }
  heat.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    const cell = event.target.closest("td");
    const [row, column] = cell ? [cell.parentElement.sectionRowIndex, cell.cellIndex - 1] : [];
    const next = cell && move && !event.altKey && !event.metaKey && cellLink(row + move[0], column + move[1]);
    if (!next) return;
    event.preventDefault();
    location.replace(next.href);
    next.focus({ preventScroll: true });
  });
  addEventListener("hashchange", openAddress);
  openAddress();
  for (const plot of document.querySelectorAll(".plot .scroller")) {
    const point = plot.querySelector(`a[href="#${CSS.escape(data.inView)}"]`)?.getBoundingClientRect();
    if (point) plot.scrollLeft = point.left - plot.getBoundingClientRect().left - plot.clientWidth / 2;
  }
}
