const AUTHORSHIP = {
  agent: "written by an agent",
  inferred: "inferred to be an agent's, from git history",
  uncertain: "perhaps written by an agent",
  unknown: "of unknown authorship",
};

const note = (...children) => make("p", { className: "note" }, ...children);

function attemptView({ at, skipped, grade, answer, feedback }) {
  const verdict = skipped ? "Skipped" : grade === null ? "Not graded yet" : `Grade ${grade} of 3`;
  const state = grade === null ? "" : grade >= 2 ? "understood" : "missed";
  return make("div", { className: `attempt ${state}` },
    note(make("b", {}, verdict), ` · ${day(at)}`),
    answer && make("p", {}, prose(answer)),
    feedback && note(prose(feedback)));
}

function questionView(question) {
  const { id, kind, text, key, due, outdated, sealed, attempts } = question;
  const facts = [id, kind, outdated && "about an earlier version", due && `due ${day(due)}`];
  const hidden = sealed
    ? "It is in the experiment, so the key and your answers are hidden until you have answered after the delay."
    : outdated ? "What its key rests on has changed, so the key is not shown."
    : `The key is hidden until you answer: \`uptake answer ${id} "…"\``;
  return make("div", { className: "question" },
    note(facts.filter(Boolean).join(" · ")),
    make("p", {}, prose(text)),
    attempts.map(attemptView),
    key ? make("details", {}, make("summary", {}, "Key"), make("p", {}, prose(key))) : note(prose(hidden)));
}

function codeView({ code, more }) {
  if (code === undefined) return note("Its code was left out to keep this page small.");
  const row = (line, text) => {
    const span = make("span", {}, `${text}\n`);
    span.dataset.line = line;
    return span;
  };
  const lines = code.flatMap(([first, text], index) =>
    [index > 0 && row("⋮", ""), ...text.split("\n").map((each, offset) => row(first + offset, each))]);
  return make("div", {}, make("pre", { tabIndex: 0 }, lines), more && note(`… and ${count(more, "more line")}.`));
}

// Quoted for a shell, since it is there to be copied.
function quizCommand({ path, name }) {
  const place = `${path}::${name}`;
  return `uptake quiz --path ${/^[\w./:-]+$/.test(place) ? place : `'${place.replaceAll("'", "'\\''")}'`}`;
}

function symbolView(symbol) {
  const wantsQuiz = symbol.state === "unchecked" || symbol.state === "changed";
  const questions = symbol.questions?.map(questionView) ??
    (symbol.state !== "unchecked" && note("Its questions were left out to keep this page small."));
  return [
    make("h3", {}, symbol.name),
    note(stateBadge(symbol.state), ` · ${symbol.path}:${symbol.line} · ${AUTHORSHIP[symbol.by]}`),
    make("div", { className: "sides" },
      codeView(symbol),
      make("div", {},
        wantsQuiz && make("p", { className: "aside invite" }, "Could you explain it?", make("code", {}, quizCommand(symbol))),
        questions)),
  ];
}
