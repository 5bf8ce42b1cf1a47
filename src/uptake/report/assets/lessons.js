const categoryOf = (lesson) => lesson.category.replaceAll("_", " ");
const trouble = (name, ...text) => make("p", { className: "trouble" }, make("b", {}, name), text);

// A lesson is about a symbol if it cites that, its class, its file or a folder above it.
// Overloads are one function, but cells that share a name have nothing else in common.
const marksBelow = (target) => (target.includes("::<cell") ? [] : target.includes("::") ? [".", "#"] : ["::", "/"]);
const isAbout = ({ places = [] }, { id }) => places.some(([, target]) =>
  target && (id === target || marksBelow(target).some((mark) => id.startsWith(target + mark))));
const lessonsOn = (symbol) => record.lessons.filter((lesson) => isAbout(lesson, symbol));
const concernsOf = (lesson) => record.concerns.filter(({ symbol }) => symbol && isAbout(lesson, { id: symbol }));

function placeLink([named, target]) {
  const text = make("code", {}, named);
  return mapNodes.has(target) ? link({ at: target }, text) : symbolLink(target, text);
}

function checkView({ id, rule, check, checkTrouble, lastOverridden }) {
  const [stopped, overridden, corrected] = check ?? [];
  return rule && make("div", { className: "aside" },
    make("p", {}, make("b", {}, "Its check. "), prose(rule)),
    check && note(`It stopped ${count(stopped, "call")}. The agent went ahead ${count(overridden, "time")}, ` +
      `and you still corrected it ${count(corrected, "time")}.`),
    checkTrouble === "waiting" && [trouble("Not in force."), command("Put it in force", `enforce ${id}`)],
    checkTrouble === "overridden" && [
      trouble("Mostly overridden, ", "last by ", make("code", {}, lastOverridden)),
      command("See how to give it a narrower check", "enforce --help")],
    checkTrouble && command("Remove the check", `enforce ${id} --off`));
}

function troublesView({ id, stale, codeGone, contested, conflicts = [], cameBack }) {
  return [
    stale && trouble("Stale. ", prose(stale)),
    contested && [trouble("It was edited in two places at once."), command("See both texts", `show ${id}`)],
    cameBack && trouble(`The mistake came back ${count(cameBack, "time")}.`),
    codeGone ? command("Keep it, and cite no code", `edit ${id} --file ''`)
      : (stale || contested) && command("It is true as it stands", `confirm ${id}`),
    (stale || cameBack) && command("Reword it in your editor", `edit ${id}`),
    stale && command("Archive it", `forget ${id}`),
    conflicts.map(([other, reason]) => [
      trouble("Conflicts with ", lessonLink(other, other), ". ", prose(reason)),
      command("Keep this one, and archive the other", `settle ${id} ${other} --keep ${id}`),
      command("Both are right", `settle ${id} ${other} --keep both`)]),
  ];
}

// A long text is cut down to the part round the first word that was searched for.
function extract(text, query) {
  const CHARS = 600, found = text.length > CHARS && wordsIn(query).map((word) => text.toLowerCase().indexOf(word));
  if (!found) return text;
  const start = Math.max(0, (found.find((at) => at >= 0) ?? 0) - CHARS / 4);
  return `${start ? "…" : ""}${text.slice(start, start + CHARS)}${start + CHARS < text.length ? "…" : ""}`;
}

function lessonBody(lesson, cut = (text) => text) {
  const { id, text = "", context = "", places = [] } = lesson;
  return [
    make("p", { className: "text" }, prose(cut(text))),
    context && make("p", { className: "text" }, make("b", {}, "Context. "), prose(cut(context))),
    (cut(text) !== text || cut(context) !== context) && make("p", {}, lessonLink(id, "Read all of it")),
    places.length > 0 && note("About ", joined(places.map(placeLink), ", ")),
    checkView(lesson),
    troublesView(lesson),
  ];
}

const lessonFacts = (lesson) => [categoryOf(lesson), ...(lesson.tags ?? []), day(lesson.at ?? 0),
  lesson.delivered ? `delivered ${count(lesson.delivered, "time")}` : "never delivered"];

function lessonItem(lesson, query = "") {
  const { id, title } = lesson, doubts = concernsOf(lesson).length;
  return make("li", {},
    note(joined([lessonLink(id, id), ...lessonFacts(lesson), doubts && lessonLink(id, `${count(doubts, "possible bug")} in its code`)])),
    title && make("h3", {}, title),
    lessonBody(lesson, (text) => extract(text, query)));
}

function drawLessons({ q = "", category, only, order }) {
  if (!byId("lessons")) return;
  const textsOf = (l) => [l.id, l.title, l.text, l.context, l.rule, categoryOf(l), l.tags, l.places?.map(([named]) => named)];
  const wanted = record.lessons.filter((lesson) => (!category || lesson.category === category) && (!only || lesson[only]));
  const found = search(wanted, q, textsOf);
  if (order) found.sort((a, b) => (b[order] ?? 0) - (a[order] ?? 0));
  listSome(byId("lessons"), found, "lesson", (lesson) => lessonItem(lesson, q), 10);
}

function drawLesson({ id }) {
  const lesson = lessons.get(id), asked = record.questions.filter((question) => question.lesson === id);
  if (!lesson) return fill(byId("lesson"), make("h1", { tabIndex: -1 }, "This report has no such lesson."));
  fill(byId("lesson"),
    make("h1", { tabIndex: -1 }, lesson.title || `Lesson ${id}`),
    note(joined([lesson.title && id, ...lessonFacts(lesson)])),
    lessonBody(lesson),
    titled("Possible bugs in its code", concernsOf(lesson).map(concernView)),
    titled("Questions on it", asked.map((question) => questionView(question))));
}
