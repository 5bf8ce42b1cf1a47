"use strict";

const record = JSON.parse(document.getElementById("record").textContent);
const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const DAYS = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });
const day = (at) => DAYS.format(at * 1000);

const STATES = Object.keys(record.signs);
for (const symbol of record.symbols) symbol.id = `${symbol.path}::${symbol.name}`;
const indexed = (items) => new Map(items.map((item) => [item.id, item]));
const symbols = indexed(record.symbols), questions = indexed(record.questions), lessons = indexed(record.lessons);
// The others are here because a lesson or a question is about them.
const mapped = record.symbols.filter((symbol) => symbol.state);

// The only way in which anything reaches the page. A string becomes a text node, never markup.
function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}
const make = (tag, properties, ...children) => fill(Object.assign(document.createElement(tag), properties), children);

// Text in which `backticks` mark code.
const prose = (text) => text.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? make("code", {}, part) : part));
const note = (...children) => make("p", { className: "note" }, children);
const joined = (items, between = " · ") => items.filter(Boolean).map((item, i) => [i > 0 && between, item]);
const stateBadge = (state) => make("span", { className: "state" }, make("i", { className: `fill ${state}` }), state);
const titled = (title, items) => items.length > 0 && make("section", {}, make("h2", {}, title), items);

// The same markup as `command` in parts.html.
const command = (does, words) => make("div", { className: "command" },
  make("span", {}, does),
  make("code", {}, `uptake ${words}`),
  make("button", { type: "button", ariaLabel: `Copy: ${does}` }, "Copy"));

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".command button")) return;
  const code = target.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    target.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(code); // a page that is served over plain HTTP has no clipboard
    target.textContent = "Selected";
  }
  byId("said").textContent = `${target.textContent}: ${code.textContent}`;
  setTimeout(() => (target.textContent = "Copy"), 2000);
});

// A search ignores case and accents, and wants every word.
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsIn = (query) => plain(query).split(/\s+/).filter(Boolean);
function search(items, query, textsOf) {
  const words = wordsIn(query);
  const textOf = (item) => (item.searched ??= plain(textsOf(item).flat().filter(Boolean).join(" ")));
  return items.filter((item) => words.every((word) => textOf(item).includes(word)));
}

byId("theme").ariaPressed = matchMedia("(prefers-color-scheme: dark)").matches;
byId("theme").onclick = ({ target }) => {
  const dark = target.ariaPressed !== "true";
  target.ariaPressed = dark;
  document.documentElement.style.colorScheme = dark ? "dark" : "light";
};
