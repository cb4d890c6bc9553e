// Looks up `repro check`'s answers in the tables that checking/table.py computed. It decides nothing itself.
const VERSION =
  /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|beta|preview|pre|rc|a|b|c)[-_.]?(\d*))?(?:-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?$/;
const parsedVersions = new Map();

// Returns a PEP 440 version as lists of numbers that sort as it does, or null if the text is not one.
function parseVersion(text) {
  if (!parsedVersions.has(text)) {
    const [found, epoch, release, stage, pre, bare, named, dev, local] = VERSION.exec(text.toLowerCase()) ?? [];
    const post = bare ?? named;
    const rank = stage ? ({ a: 0, b: 1 }[stage[0]] ?? 2) : dev !== undefined && post === undefined ? -1 : 3;
    const rest = [rank, Number(pre ?? 0), post === undefined ? -1 : Number(post), dev === undefined ? Infinity : Number(dev)];
    parsedVersions.set(text, found ? { numbers: [[Number(epoch ?? 0)], release.split(".").map(Number), rest], local } : null);
  }
  return parsedVersions.get(text);
}

function compareVersions(one, other) {
  const [first, second] = [parseVersion(one).numbers, parseVersion(other).numbers];
  for (let part = 0; part < first.length; part++) {
    for (let at = 0; at < Math.max(first[part].length, second[part].length); at++) {
      const [a, b] = [first[part][at] ?? 0, second[part][at] ?? 0];
      if (a !== b) return a < b ? -1 : 1;
    }
  }
  return 0;
}

const BUILD_LABEL = new RegExp(`^${data.buildLabel}$`);

function isPublished(version) {
  const parsed = parseVersion(version);
  return parsed !== null && (!parsed.local || BUILD_LABEL.test(parsed.local));
}

// Returns the number of the stretch in which a version lies; for an unpublished build, the one after the last.
function stretch(cuts, version, published = isPublished(version)) {
  if (!published) return 2 * cuts.length + 1;
  let [low, high] = [0, cuts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const order = compareVersions(cuts[middle], version);
    if (order === 0) return 2 * middle + 1;
    if (order < 0) low = middle + 1;
    else high = middle;
  }
  return 2 * low;
}

// Returns a function from a release of the bug's subject to its standing. `pins` maps names to versions, "" for a
// folder or a commit; `python` and `platform` are among data.pythons and data.platforms.
function standings({ table }, { pins, python, platform }) {
  const axes = [
    [table.pythons, data.pythons.indexOf(python)],
    [table.platforms, data.platforms.indexOf(platform)],
    ...table.companions.map(({ package: name, cuts, classes }) => [
      classes,
      pins.has(name) ? stretch(cuts, pins.get(name)) : classes.length - 1,
    ]),
  ];
  const row = table.rows[axes.reduce((number, [classes, at]) => number * (Math.max(...classes) + 1) + classes[at], 0)];
  const unmet = table.constraints.filter(
    ({ package: name, cuts, violated }) => parseVersion(pins.get(name) ?? "") && violated[stretch(cuts, pins.get(name), true)],
  );
  const fits = ([versions]) => Object.entries(versions).every(([name, version]) => (pins.get(name) ?? "") === version);
  const unknown = (why) => ({ affected: null, basis: "unknown", why });
  return (release) => {
    if (!row) return unknown("it depends on too many packages for this page; run repro check");
    const entry = row[stretch(table.cuts, release)];
    const [affected, basis, why] = table.answers[Array.isArray(entry) ? entry.find(fits)[1] : entry];
    if (affected && unmet.length) return unknown(data.onlyShownWith + unmet.map((each) => each.words).join(", "));
    return { affected, basis, why };
  };
}

// Returns each bug of the pinned packages with its standing and fix, and for each package the upgrade that fixes most.
function check(question) {
  const [bugs, upgrades] = [[], []];
  for (const [subject, releases] of Object.entries(data.releases)) {
    const release = question.pins.get(subject);
    if (release === undefined) continue;
    const later = isPublished(release) ? releases.filter((each) => compareVersions(each, release) > 0) : [];
    const own = data.bugs.filter((bug) => bug.subject === subject).map((bug) => {
      const standing = standings(bug, question);
      const [now, outlook] = [standing(release), later.map((each) => standing(each).affected)];
      const at = now.affected ? outlook.indexOf(false) : -1;
      return { bug, release, ...now, outlook, fix: at < 0 ? null : { release: later[at], exact: outlook[at - 1] !== null } };
    });
    let best = null;
    later.forEach((to, at) => {
      const fixes = own.filter((each) => each.affected && each.outlook[at] === false);
      const brings = own.filter((each) => each.affected === false && each.outlook[at]);
      const gain = fixes.length - (best?.fixes.length ?? 0);
      if (gain > 0 || (gain === 0 && best && brings.length < best.brings.length)) best = { subject, release, to, fixes, brings };
    });
    bugs.push(...own);
    if (best) upgrades.push(best);
  }
  return { bugs, upgrades: upgrades.sort((a, b) => b.fixes.length - a.fixes.length) };
}

// Reads the output of `pip freeze` or `pip list`, or a compiled requirements file. Returns the pins and the other lines.
function readPins(text) {
  const [pins, unread] = [new Map(), []];
  for (const whole of text.split(/\r?\n|\r/).map((line) => line.trim())) {
    const line = whole.replace(/(^|\s)#.*|\s--\w.*|\\$/g, "").trim();
    const unpublished =
      /^# Editable .*\(([\w.-]+)==/.exec(whole) ??
      /#egg=([\w.-]+)/.exec(line) ??
      /^([\w.-]+)\s*(?:\[.*?\])?\s*@/.exec(line) ??
      /^([\w.-]+)\s+\d\S*\s+(?:\/|[A-Za-z]:\\)/.exec(line);
    const pinned = /^([\w.-]+)\s*(?:\[.*?\])?(?:\s*===?\s*|\s+)([^\s;]+)\s*(?:;.*)?$/.exec(line);
    const [, spelt, version = ""] = unpublished ?? (pinned && parseVersion(pinned[2]) && pinned) ?? [];
    const name = spelt?.toLowerCase().replace(/[-_.]+/g, "-");
    if (name && (pins.get(name) ?? version) === version) pins.set(name, version);
    else if (line && !/^(--|-[if]\s|Package\s+Version)/.test(line)) unread.push(line);
  }
  return { pins, unread };
}
