// Shows `repro check`'s answer for the packages in the front page's form.
const FIRST_BUGS = 8; // the others are folded

function answerEntry({ bug, release, affected, basis, why, fix }) {
  const fixWords = fix ? `fixed ${fix.exact ? "in" : "by"} ${fix.release}` : "no fix is known";
  const entry = make(
    "li",
    make("div", link(bug.title || bug.id, bug.page), make("code", bug.id)),
    affected && make(`span.badge.${fix ? "fixed" : "unfixed"}`, fixWords),
    make("p", `${bug.subject} ${release}`.trim(), affected === null ? ": " : `, ${basis}: `, why),
  );
  Object.assign(entry.dataset, { repro: bug.id, affected });
  return entry;
}

function folded(label, found) {
  return found.length && make("details", make("summary", label), make("ul.found", found.map(answerEntry)));
}

function upgradeWords({ subject, release, to, fixes, brings }, affected) {
  const all = affected.filter((each) => each.bug.subject === subject).length;
  const fixed = fixes.length < all ? `${fixes.length} of its ${all}` : ({ 1: "its bug", 2: "both its bugs" }[all] ?? `all ${all} that it is known to have`);
  const brought = brings.map(({ bug }, at) => [at ? ", " : ", but brings ", link(bug.id, bug.page)]);
  return make("p.advice", `Upgrading ${subject} from ${release} to `, make("b", to), ` fixes ${fixed}`, brought, ".");
}

// Returns a line for a bug that this release has only beside a certain other package.
function conditionalWords({ bug, release }) {
  const at = stretch(bug.table.cuts, release);
  const isPossible = bug.conditional.length && bug.table.rows.some((row) => bug.table.answers[row[at]]?.[0]);
  return isPossible && make("p.more", "It depends on your other packages: ", link(bug.title || bug.id, bug.page), ` (${bug.conditional.join(" or ")}).`);
}

// Returns the nodes of the answer. `problems` are sentences on what was not understood.
function answer(question, problems, isWholeLock) {
  const notices = problems.map((words) => make("p.notice", words));
  if (!question.pins.size) return notices;
  const { bugs, upgrades } = check(question);
  const [affected, unknown, spared] = [true, null, false].map((value) => bugs.filter((each) => each.affected === value));
  const verdict = !bugs.length
    ? "No repro here is about these packages"
    : `Affected by ${affected.length ? counted(affected.length, "known bug") : "no known bug"}` +
      (unknown.length ? `; could not tell for ${unknown.length}` : "");
  const setting = `Python ${question.python || data.default.python}, ${question.platform || data.default.platform}`;
  const rest = affected.slice(FIRST_BUGS);
  return [
    make("h2", verdict, " ", make("span.where", setting)),
    ...notices,
    ...upgrades.map((each) => upgradeWords(each, affected)),
    affected.length && make("ul.found", affected.slice(0, FIRST_BUGS).map(answerEntry)),
    ...(isWholeLock ? [] : spared.map(conditionalWords)),
    folded(`${rest.length} more that affect it`, rest),
    folded(`Could not tell for ${unknown.length}`, unknown),
    folded(`Not affected by ${spared.length}`, spared),
  ].filter(Boolean);
}
