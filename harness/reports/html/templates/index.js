// Runs the front page's two forms. Their values live in the address, so that an answer or a view can be linked to.
const asking = document.querySelector(".asking");
const filters = document.querySelector(".filters");
const cards = [...document.querySelectorAll(".bug")];
const bugsById = new Map(data.bugs.map((bug) => [bug.id, bug]));
const values = () => Object.fromEntries([...new FormData(asking), ...new FormData(filters)]);
const searchedText = (card) => [card.dataset.library, ...[...card.querySelectorAll("h3, p")].map((each) => each.textContent)].join(" ");
let cardTexts;

// A card's strips are markup that the template escaped, kept as text until they are needed.
function drawStrips(card) {
  const held = card.querySelector("noscript");
  if (held) held.outerHTML = held.textContent;
}

function ask() {
  const { given, package: name = "", release, freeze, python = "", platform = "" } = values();
  for (const part of asking.querySelectorAll("[data-given]")) part.hidden = part.dataset.given !== given;
  const list = document.getElementById("releases");
  if (list.dataset.package !== name) {
    list.replaceChildren(...(data.releases[name] ?? []).map((each) => new Option(each)).reverse());
    list.dataset.package = name;
    asking.elements.release.placeholder = list.firstChild ? `such as ${list.firstChild.value}` : "";
  }
  const [typed, problems] = [release.trim(), []];
  let pins = new Map();
  if (given) {
    const read = readPins(freeze);
    pins = read.pins;
    if (read.unread.length) {
      problems.push(`${counted(read.unread.length, "line")} left out, as no single pin: ${read.unread.slice(0, 3).join(" · ")}`);
    }
  } else if (parseVersion(typed)) {
    pins.set(name, typed);
    if (!data.releases[name]?.some((each) => compareVersions(each, typed) === 0)) {
      problems.push(`${typed} is not among the final releases of ${name} that this site knows.`);
    }
  } else if (typed) {
    problems.push(`"${typed}" is not a version, such as 2.0.0.`);
  }
  const shown = document.getElementById("answer");
  shown.replaceChildren(...answer({ pins, python, platform }, problems, Boolean(given)));
  shown.hidden = !shown.firstChild;
}

// A version among the words keeps the bugs that affect that release, where the library has such a release.
function filter() {
  const { library, status, kind = "", q, python = "", platform = "" } = values();
  const words = q.toLowerCase().split(/[\s=]+/).filter(Boolean);
  const release = words.find((word) => word.includes(".") && parseVersion(word));
  const others = words.filter((word) => word !== release);
  const libraries = Object.keys(data.releases).filter(
    (name) => release && (library || others.includes(name) || data.releases[name].some((each) => !compareVersions(each, release))),
  );
  const byRelease = libraries.length > 0;
  const affects = (bug) =>
    libraries.includes(bug.subject) && standings(bug, { pins: new Map(), python, platform })(release).affected;
  if (words.length) cardTexts ??= cards.map((card) => searchedText(card).toLowerCase());
  cards.forEach((card, at) => {
    card.hidden = !(
      (!library || card.dataset.library === library) &&
      (!status || card.dataset.status.split(" ").includes(status)) &&
      (!kind || card.dataset.kind === kind) &&
      (byRelease ? others : words).every((word) => cardTexts[at].includes(word)) &&
      (!byRelease || affects(bugsById.get(card.dataset.repro)))
    );
  });
  for (const section of document.querySelectorAll(".library")) {
    section.hidden = !section.querySelector(".bug:not([hidden])");
  }
  document.querySelector(".empty").hidden = cards.some((card) => !card.hidden);
  const note = document.querySelector(".by-release");
  note.hidden = !byRelease;
  note.textContent = `These bugs are known to affect release ${release} of their library.`;
}

function readAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  for (const form of [asking, filters]) {
    form.reset();
    for (const [name, value] of wanted) {
      const field = form.elements.namedItem(name);
      if (field && (!field.options || [...field.options].some((each) => each.value === value))) field.value = value;
    }
  }
  ask();
  filter();
  if (wanted.has("library") && !wanted.has("release")) filters.scrollIntoView();
}

function writeAddress() {
  const { given, freeze, package: name, release, ...rest } = values();
  // A pasted freeze stays out of the address: it may be long, and name private packages.
  const entries = Object.entries({ ...(given ? { given } : release && { package: name, release }), ...rest });
  history.replaceState(null, "", `#${new URLSearchParams(entries.filter(([, value]) => value))}`);
}

for (const form of [asking, filters]) {
  form.addEventListener("input", () => {
    if (form === asking) ask();
    filter();
    writeAddress();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
}
addEventListener("hashchange", readAddress);
addEventListener("beforeprint", () => cards.forEach(drawStrips));
readAddress();
const nearView = new IntersectionObserver((seen) => seen.forEach((each) => each.isIntersecting && drawStrips(each.target)), {
  rootMargin: "100% 0px",
});
cards.forEach((card) => nearView.observe(card));
