// Questions with their answers, and the concerns that they raised.
const PASS = 2, CERTAIN = 3;
const CONFIDENCES = { 1: "a guess", 2: "fairly sure", 3: "certain" };
const lastAnswer = ({ attempts }) => attempts.findLast((attempt) => !attempt.skipped);
const isMiss = (attempt) => attempt?.grade != null && attempt.grade < PASS;
const RESULTS = {
  passed: (question) => lastAnswer(question)?.grade >= PASS,
  missed: (question) => isMiss(lastAnswer(question)),
  certain: (question) => question.attempts.some((attempt) => isMiss(attempt) && attempt.confidence === CERTAIN),
  ungraded: (question) => lastAnswer(question)?.grade === null,
  open: (question) => !lastAnswer(question),
};
const SEALED = "It is in the experiment, so the expected answer and yours are hidden until you have answered after the delay.";

const answerCommand = (id) => command("Answer it: type, then press Enter and Ctrl-D", `answer ${id} -`);

// The one that asks about this symbol, if it is not understood.
function quizCommand(symbol) {
  const does = {
    unchecked: "Get a question on it",
    changed: "Get a question on it as it is now",
    missed: "Try its question again",
    fading: "Answer its question again",
  }[symbol?.state];
  return does && !symbol.held && command(does, `quiz --path ${symbol.word ?? symbol.id}`);
}

function attemptView({ at, skipped, grade, confidence, answer, feedback }) {
  const verdict = skipped ? "Skipped" : grade === null ? "Not graded" : `Grade ${grade} of 3`;
  const state = grade === null ? "" : grade >= PASS ? "understood" : "missed";
  return make("div", { className: `attempt ${state}` },
    note(joined([make("b", {}, verdict), CONFIDENCES[confidence], day(at)])),
    answer && make("p", {}, prose(answer)),
    feedback && note(prose(feedback)));
}

function nextSteps(question) {
  const { id, sealed, outdated } = question;
  if (sealed || outdated) return [];
  if (RESULTS.open(question)) return [answerCommand(id)];
  if (!RESULTS.ungraded(question)) return [];
  return [command("I had it right", `override ${id} --grade 3`), command("I missed it", `override ${id} --grade 0`)];
}

function questionView(question, about) {
  const { id, kind, text, key, due, outdated, sealed, attempts } = question;
  const hidden = sealed ? SEALED
    : outdated ? "The code that it rests on has changed, so the expected answer is not shown."
    : "The expected answer is hidden until you answer.";
  return make("div", { className: "question" },
    note(joined([about, id, kind, outdated && "about an earlier version", due && `due ${day(due)}`])),
    make("p", {}, prose(text)),
    attempts.map(attemptView),
    key ? make("details", {}, make("summary", {}, "Expected answer"), make("p", {}, prose(key))) : note(hidden),
    nextSteps(question));
}

function concernView({ id, place, symbol, where, answered, sealed, text }) {
  const isElsewhere = here().id !== symbol; // on its symbol's own page, the place and the lessons are there already
  const related = isElsewhere && symbols.has(symbol) ? lessonsOn(symbols.get(symbol)) : [];
  const steps = () => answered
    ? [!where && command("Get the request for your agent to fix it", `fix ${id}`), command("It is intended", `fix ${id} --dismiss`)]
    : [command("Read the question", `show ${id}`), !where && !questions.get(id)?.outdated && answerCommand(id)];
  const why = sealed ? SEALED : answered ? text : "What looks wrong is hidden until you have answered its question.";
  return make("div", { className: "concern" },
    note(joined([isElsewhere && symbolLink(symbol, place), id, where && `its code is ${where}`])),
    why && make("p", {}, prose(why)),
    related.length > 0 && note("Lessons on this code: ", joined(related.map((each) => lessonLink(each.id, each.id)), ", ")),
    !sealed && steps());
}

function answerItem(question) {
  const { symbol, lesson, place } = question;
  const about = lesson ? lessonLink(lesson, `lesson ${lesson}`) : symbolLink(symbol, place);
  const again = RESULTS.missed(question) && symbols.get(symbol)?.state === "missed" && !question.outdated;
  return make("li", {}, questionView(question, about), again && quizCommand(symbols.get(symbol)));
}

function drawAnswers({ q = "", only }) {
  if (byId("concerns")) fill(byId("concerns"), record.concerns.map(concernView));
  if (!byId("answers")) return;
  const textsOf = (each) => [each.id, each.place, each.text, each.key, each.attempts.flatMap((a) => [a.answer, a.feedback])];
  const wanted = Object.hasOwn(RESULTS, only) ? record.questions.filter(RESULTS[only]) : record.questions;
  listSome(byId("answers"), search(wanted, q, textsOf), "question", answerItem, 10);
}
