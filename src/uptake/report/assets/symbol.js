// One symbol: its code, and all that the record says about it.
const AUTHORSHIP = {
  agent: "written by an agent",
  inferred: "inferred to be an agent's, from git history",
  uncertain: "perhaps written by an agent",
  unknown: "of unknown authorship",
};
const SET_ASIDE = { example: "an example", script: "a script", declaration: "a plain declaration" };

function codeView({ code, more }) {
  if (code === undefined) return note("Its code was left out to keep this page small.");
  const row = (line, text) => {
    const span = make("span", {}, `${text}\n`);
    span.dataset.line = line;
    return span;
  };
  const lines = code.map(([first, text], index) =>
    [index > 0 && row("⋮", ""), text.split("\n").map((each, offset) => row(first + offset, each))]);
  return make("div", {}, make("pre", { tabIndex: 0 }, lines), more && note(`… and ${count(more, "more line")}.`));
}

function drawSymbol({ id }) {
  const symbol = symbols.get(id);
  fill(byId("symbol-trail"), symbol?.node && trailTo(symbol.node));
  if (!symbol) return fill(byId("symbol"), make("h1", { tabIndex: -1 }, "This report has no such symbol."));
  const { name, path, line, place, state, by, aside, held } = symbol;
  const on = (items) => items.filter((each) => each.symbol === id), taught = lessonsOn(symbol);
  fill(byId("symbol"),
    make("h1", { tabIndex: -1 }, name),
    note(joined([
      state && stateBadge(state),
      place ?? `${path}:${line}`,
      AUTHORSHIP[by] ?? "not known to be an agent's, so not on the map",
      record.goal.includes(id) && "part of your goal",
      aside && `${SET_ASIDE[aside]}, so not counted`])),
    held ? note("Its question is in the experiment, and comes back in a review after the delay.") : quizCommand(symbol),
    make("div", { className: "sides" },
      codeView(symbol),
      make("div", {},
        titled("Possible bugs", on(record.concerns).map(concernView)),
        titled("Questions", on(record.questions).map((question) => questionView(question))),
        taught.length > 0 && titled("Lessons", [make("ul", { className: "items" }, taught.map((each) => lessonItem(each)))]))));
}
