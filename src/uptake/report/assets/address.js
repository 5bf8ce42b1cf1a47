// All that the page shows follows from its address, so Back, reload and a copied link keep the place.
const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const hashOf = (place) => `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;

// `place` is an address, or a function that gives one, since typing changes the filters after a link is drawn.
function link(place, ...children) {
  const target = () => hashOf(typeof place === "function" ? place() : place);
  const element = make("a", { href: target() }, children);
  element.onfocus = element.onpointerdown = element.onclick = () => void (element.href = target());
  return element;
}

function go(place) {
  location.hash = hashOf(place);
}

// For what is no step in the history, such as a letter typed.
function amend(changes) {
  history.replaceState(history.state, "", hashOf({ ...here(), ...changes }));
  draw();
}

const symbolLink = (id, ...text) => (symbols.has(id) ? link({ view: "symbol", id }, text) : text);
const lessonLink = (id, ...text) => (lessons.has(id) ? link({ view: "lesson", id }, text) : text);

// The start of a long list, with a count and a way to the rest.
function listSome(list, items, noun, view, first) {
  const STEP = 40, limit = Math.max(first, Number(here().n) || 0);
  const [status, more] = list.nextElementSibling.children;
  fill(list, items.slice(0, limit).map(view));
  status.textContent = items.length
    ? `${number(Math.min(limit, items.length))} of ${count(items.length, noun)}`
    : `No ${noun} matches.`;
  more.hidden = items.length <= limit;
  more.onclick = () => {
    amend({ n: limit + STEP });
    list.children[limit].querySelector("a, button, summary")?.focus();
  };
}
