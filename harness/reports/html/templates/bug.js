"use strict";
// Opens the cell that the address names. What a script printed only ever becomes a text node.
const heat = document.querySelector(".heat");
const panel = document.getElementById("cell");
const data = heat && JSON.parse(document.getElementById("evidence").textContent);
// In the order of `Layout.evidence`.
const FIELDS = "detail tail lock python at seconds memory cutoff relaxed counts value baseline isolated surprise";

function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

function withCopyButton(box) {
  const button = make("button", "Copy");
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(box.firstChild);
    await navigator.clipboard?.writeText(box.firstChild.textContent);
    button.textContent = navigator.clipboard ? "Copied" : "Selected";
  });
  box.append(button);
  return box;
}

const link = (row, column) => heat.tBodies[0].rows[row]?.cells[column + 1]?.querySelector("a");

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
  const cell = link(row, column);
  const swatch = make("span", cell.textContent);
  swatch.className = cell.className.replace(/ (change|fixed|regressed)/g, "");
  swatch.ariaHidden = true;
  return [swatch, cell.title.slice(data.releases[column].length + 2)];
}

function difference(row, column, step) {
  let other = column + step;
  while (other in data.releases && !result(row, other)?.lock) other += step;
  if (!(other in data.releases)) return null;
  const [from, to] = [Math.min(column, other), Math.max(column, other)];
  const [before, after] = [versions(result(row, from)), versions(result(row, to))];
  const moved = [...new Set([...before.keys(), ...after.keys()])].filter((name) => before.get(name) !== after.get(name));
  moved.sort((a, b) => (b === data.subject) - (a === data.subject) || a.localeCompare(b));
  const neighbour = make("a", data.releases[other]);
  neighbour.href = link(row, other).getAttribute("href");
  const lines = moved.map((name) =>
    make("tr", make("th", name), [before.get(name) ?? "absent", "→", after.get(name) ?? "absent"].map((text) => make("td", text))),
  );
  return make(
    `div.difference.${step < 0 ? "earlier" : "later"}`,
    make("h3", step < 0 ? "What changed since " : "What changes in ", neighbour, make("small", outcome(row, other)[1])),
    make("div.short", make("table", lines)),
  );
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

function show(row, column) {
  const [series, found, cell] = [data.rows[row], result(row, column), link(row, column)];
  for (const each of heat.querySelectorAll("[aria-current]")) Object.assign(each, { ariaCurrent: null, tabIndex: -1 });
  Object.assign(cell, { ariaCurrent: "true", tabIndex: 0 });
  const [swatch, word] = outcome(row, column);
  const locked = series.today && found?.lock ? " --locked" : "";
  const command = series.command.replace("%RELEASE%", () => data.quoted[column]) + locked;
  const pins = found?.lock ? found.lock.split(" ") : [];
  const output = found?.tail && make("pre.output", found.tail);
  const parts = [
    make("header", swatch, make("h2", `${data.subject} ${data.releases[column]}: ${word}`), make("span", series.name)),
    found?.detail && make("p.detail", found.detail),
    found && facts(found),
    output && [make("h3", "End of the output"), output],
    make("h3", found ? "Run it again" : "Run it"),
    withCopyButton(make("div.copyable", make("pre.command", command))),
    pins.length && make("div.neighbours", difference(row, column, -1), difference(row, column, 1)),
    found?.relaxed.length && [make("h3", "Relaxed to make it install"), make("ul.relaxed", found.relaxed.map((each) => make("li", each)))],
    pins.length && make("details", make("summary", `Lock (${pins.length})`), withCopyButton(make("div.copyable", make("pre.lock", pins.join("\n"))))),
  ];
  panel.replaceChildren(...parts.flat().filter(Boolean));
  panel.hidden = false;
  if (output) output.scrollTop = output.scrollHeight;
  const scroller = heat.parentElement;
  const [box, frame] = [cell.getBoundingClientRect(), scroller.getBoundingClientRect()];
  const edge = heat.rows[0].cells[0].getBoundingClientRect().right;
  if (box.left < edge || box.right > frame.right) scroller.scrollLeft += box.left - (edge + frame.right - box.width) / 2;
}

function locate(anchor) {
  const cut = anchor.indexOf("/");
  const row = data.rows.findIndex((each) => each.id === anchor.slice(0, cut));
  const column = data.releases.indexOf(anchor.slice(cut + 1));
  return row >= 0 && column >= 0 ? [row, column] : null;
}

const current = () => locate(location.hash.slice(1)) ?? locate(heat.dataset.opened);

if (heat) {
  for (const cell of heat.querySelectorAll("a")) cell.tabIndex = -1;
  if (heat.classList.contains("roomy")) {
    data.rows.forEach((series, row) =>
      series.cells.forEach((_, column) => {
        const python = result(row, column)?.python;
        if (python) link(row, column).dataset.python = `py ${python.split(".", 2).join(".")}`;
      }),
    );
  }
  heat.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    const [row, column] = current();
    const next = move && !event.altKey && !event.metaKey && link(row + move[0], column + move[1]);
    if (!next) return;
    event.preventDefault();
    location.replace(next.href);
    next.focus({ preventScroll: true });
  });
  addEventListener("hashchange", () => {
    show(...current());
    if (!heat.querySelector(":focus-visible")) panel.firstChild.scrollIntoView({ block: "nearest" });
  });
  show(...current());
  if (locate(location.hash.slice(1))) panel.firstChild.scrollIntoView({ block: "nearest" });
}
withCopyButton(document.querySelector(".source").parentElement);
