// Show the view that the address names, and put the focus where the person expects it.
const VIEWS = {
  code: drawCode,
  symbol: drawSymbol,
  answers: drawAnswers,
  lessons: drawLessons,
  lesson: drawLesson,
  progress() {},
};
const TABS = { symbol: "code", lesson: "lessons" };
const viewName = () => (Object.hasOwn(VIEWS, here().view) ? here().view : "code");
const shownView = () => byId(`view-${viewName()}`);
const linksShown = () => [...shownView().querySelectorAll("a")];

function draw() {
  const place = here(), name = viewName();
  for (const each of Object.keys(VIEWS)) byId(`view-${each}`).hidden = each !== name;
  for (const tab of byId("tabs").querySelectorAll("a")) {
    tab.ariaCurrent = tab.hash === `#view=${TABS[name] ?? name}` ? "page" : null;
  }
  for (const control of shownView().querySelectorAll("[data-key]")) {
    const value = place[control.dataset.key] ?? "";
    if (control.matches("button")) control.ariaPressed = control.value === value;
    else if (control.value !== value) control.value = value;
  }
  VIEWS[name](place);
}

function goBack() {
  if (history.state?.followed) history.back();
  else if (viewName() === "symbol") go({ at: symbols.get(here().id)?.node?.parent.id });
  else go({ view: "lessons" });
}

let before = here();
addEventListener("popstate", () => {
  const isNew = !history.state, left = before, place = (before = here());
  if (isNew) history.replaceState({ followed: true }, "");
  draw();
  const sameView = (left.view ?? "code") === viewName() && left.id === place.id;
  if (isNew && !sameView) scrollTo(0, 0);
  const cameFrom = linksShown()[history.state.link];
  if (cameFrom) cameFrom.focus();
  else if (!sameView) shownView().querySelector("h1").focus({ preventScroll: true });
  else if (left.at !== place.at && !byId("tabs").contains(document.activeElement)) focusTile(left.at);
});

document.addEventListener("click", ({ target }) => {
  const followed = target.closest("a"), chip = target.closest("button[data-key]");
  if (followed || chip) history.replaceState({ ...history.state, link: linksShown().indexOf(followed) }, "");
  if (chip) go({ ...here(), n: "", [chip.dataset.key]: chip.ariaPressed === "true" ? "" : chip.value });
  if (target.matches(".back")) goBack();
});

document.addEventListener("input", ({ target }) => {
  const changes = { n: "", [target.dataset.key]: target.value };
  if (history.state?.link >= 0) history.replaceState({ ...history.state, link: -1 }, "");
  if (target.matches("select")) go({ ...here(), ...changes });
  else amend(changes);
});

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.altKey || event.metaKey || event.ctrlKey) return;
  const box = shownView().querySelector("input"), isTyping = event.target === box;
  const firstFound = shownView().querySelector(".found a");
  if (event.key === "/" && box && !isTyping) box.focus();
  else if (event.key === "ArrowDown" && isTyping) firstFound?.focus();
  else if (event.key === "Enter" && isTyping && viewName() === "code") firstFound?.click();
  else if (event.key === "Escape" && viewName() in TABS) goBack();
  else return;
  event.preventDefault();
});

if (!history.state) history.replaceState({}, "");
draw();
