function startLessons() {
  const FIRST = 8, STEP = 40;
  const search = byId("search"), only = byId("only"), order = byId("order");
  const chips = [...byId("categories").children];
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const categoryOf = (lesson) => lesson.category.replaceAll("_", " ");
  const wordsOf = (l) => (l.words ??= plain([l.id, l.title, l.text, categoryOf(l), l.tags].flat().join(" ")));
  const trouble = (name, ...text) => make("p", { className: "trouble" }, make("b", {}, name), ...text);
  let category = "";

  function find(id) {
    [search.value, only.value, category] = [id, "", ""];
    draw(FIRST);
    search.focus();
  }

  function checkInWords(stopped, overridden, corrected) {
    return `Its check stopped ${count(stopped, "call")}. The agent went ahead ${count(overridden, "time")}, ` +
      `and you still corrected it ${count(corrected, "time")}.`;
  }

  function lessonView(lesson) {
    const { id, at, title, text, tags = [], stale, conflicts = [], delivered, cameBack, check, repair } = lesson;
    const link = (other) => make("button", { type: "button", onclick: () => find(other) }, other);
    return make("li", {},
      make("div", {},
        title && make("h3", {}, title),
        make("p", {}, prose(text ?? "")),
        make("small", {}, [id, categoryOf(lesson), ...tags].join(" · ")),
        check && make("p", {}, checkInWords(...check)),
        repair && trouble("Repair its check. ", prose(repair)),
        stale && trouble("Stale. ", prose(stale)),
        conflicts.map(([other, reason]) => trouble("Conflicts with ", link(other), ". ", prose(reason))),
        cameBack && trouble(`The mistake came back ${count(cameBack, "time")}.`)),
      make("small", {}, delivered ? `Delivered ${count(delivered, "time")}` : "Never delivered", make("br"), day(at)));
  }

  function draw(limit) {
    const words = plain(search.value).split(/\s+/).filter(Boolean);
    const found = record.lessons.filter((lesson) =>
      (!category || lesson.category === category) &&
      (!only.value || lesson[only.value]) &&
      words.every((word) => wordsOf(lesson).includes(word)));
    if (order.value) found.sort((a, b) => (b[order.value] ?? 0) - (a[order.value] ?? 0));
    for (const chip of chips) chip.ariaPressed = chip.value === category;
    byId("found").replaceChildren(...found.slice(0, limit).map(lessonView));
    byId("matches").textContent = found.length
      ? `${number(Math.min(limit, found.length))} of ${count(found.length, "lesson")}`
      : "No lesson matches.";
    Object.assign(byId("more"), { hidden: found.length <= limit, onclick: () => draw(limit + STEP) });
  }

  for (const control of [search, only, order]) control.oninput = () => draw(FIRST);
  for (const chip of chips) {
    chip.onclick = () => {
      category = category === chip.value ? "" : chip.value;
      draw(FIRST);
    };
  }
  draw(FIRST);
}

if (byId("search")) startLessons();
