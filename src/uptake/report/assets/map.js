// The map. Where it is too narrow for tiles that a finger can hit, it is a list of bars.
const NARROW = 520, GAP = 3, LABEL = 24, LETTER = 7.3, SMALLEST = 30, MOST_CELLS = 900;
const mapNodes = treeOf(record.name, mapped);
let drawnNode = null, drawnWidth = 0;

const inState = (node, state) => node.symbols.filter((symbol) => symbol.state === state);
const tally = (node) => STATES.map((state) => [state, inState(node, state).length]);
const summary = (node) => tally(node).filter(([, n]) => n).map(([state, n]) => `${number(n)} ${state}`).join(", ");
const openAt = (node) => ({ at: node.id, state: here().state });
const opener = (node, ...children) => (node.symbol ? symbolLink(node.symbol.id, children) : link(() => openAt(node), children));

function trailTo(node) {
  const above = [];
  for (let each = node.parent; each; each = each.parent) above.unshift(opener(each, each.name), "/");
  return above;
}

function place(element, left, top, width, height) {
  for (const [name, value] of Object.entries({ left, top, width, height })) element.style[name] = `${Math.max(0, value)}px`;
  return element;
}

const blocksOf = (node) => STATES.map((state) => {
  const inside = inState(node, state);
  return { state, symbols: inside, size: inside.reduce((sum, symbol) => sum + symbol.size, 0) };
}).filter((block) => block.size);

// A tile's inside: a block for each state, cut into its symbols where there are few enough to see.
function mosaic(node, top, width, height) {
  return squarify(largestFirst(blocksOf(node)), GAP, top, width, height)
    .flatMap((box) => (drawnNode.symbols.length > MOST_CELLS ? [box] : squarify(largestFirst(box[0].symbols), ...box.slice(1))))
    .map(([{ state }, x, y, w, h]) => place(make("i", { className: `fill ${state}` }), x, y, w - 1.5, h - 1.5));
}

function label(node, width) {
  // Where room is short, a class's name would leave none for what tells its methods apart.
  const name = node.symbol && node.name.length > (width - 32) / LETTER ? node.name.replace(/^.+\./, ".") : node.name;
  const figure = node.symbol
    ? record.signs[node.symbol.state]
    : width > 130 && `${number(inState(node, "understood").length)}/${number(node.symbols.length)} ✓`;
  return make("span", { className: "label" }, make("b", {}, name), make("span", {}, figure));
}

function tile(node, ...children) {
  const title = `${node.name}: ${node.symbol?.state ?? summary(node)}`;
  return (node.tile = Object.assign(opener(node, children), { className: "tile", title, ariaLabel: title }));
}

function square([{ node }, x, y, outerWidth, outerHeight]) {
  const width = outerWidth - 2 * GAP, height = outerHeight - 2 * GAP;
  const labelled = width > 52 && height > 38, top = labelled ? LABEL : GAP;
  const inside = mosaic(node, top, Math.max(1, width - 2 * GAP + 1.5), Math.max(1, height - top - GAP + 1.5));
  return place(tile(node, labelled && label(node, width), inside), x + GAP, y + GAP, width, height);
}

const bar = (node) => tile(node, label(node, drawnWidth), make("span", { className: "bar" },
  blocksOf(node).map(({ state, size }) => make("i", { className: `fill ${state}`, style: `flex: ${size}` }))));

// The smallest tiles are given more than their share, until each is large enough to click.
function boxesOf(children, width, height) {
  for (let least = children.at(-1).size; ; least *= 1.3) {
    const boxes = squarify(children.map((node) => ({ node, size: Math.max(node.size, least) })), 0, 0, width, height);
    if (least >= children[0].size || boxes.every(([, , , w, h]) => Math.min(w, h) >= SMALLEST)) return boxes;
  }
}

function drawMap(node, state) {
  const tiles = byId("tiles");
  tiles.dataset.only = STATES.includes(state) ? state : "";
  if (node === drawnNode && tiles.clientWidth === drawnWidth) return;
  [drawnNode, drawnWidth] = [node, tiles.clientWidth];
  const children = largestFirst(node.children), isNarrow = drawnWidth < NARROW;
  tiles.className = isNarrow ? "bars" : "squares";
  fill(byId("trail"), trailTo(node), make("b", {}, node.name), make("small", {}, count(node.symbols.length, "symbol")));
  fill(tiles, isNarrow ? children.map(bar) : boxesOf(children, drawnWidth, tiles.clientHeight).map(square));
  fill(byId("listing"),
    make("tr", {}, make("th", { scope: "col" }, "Name"),
      STATES.map((each) => make("th", { scope: "col", ariaLabel: each, title: each }, record.signs[each]))),
    children.map((child) => make("tr", {},
      make("th", { scope: "row" }, opener(child, child.name)),
      tally(child).map(([, n]) => make("td", {}, number(n))))));
}

// After a step in the map: the tile that we came out of, or else the first.
function focusTile(left) {
  const from = mapNodes.get(left);
  (from?.parent === drawnNode ? from.tile : byId("tiles")?.firstChild)?.focus();
}

// The nearest tile whose middle lies that way.
function neighbour(from, [dx, dy]) {
  const middle = (each) => [each.offsetLeft + each.offsetWidth / 2, each.offsetTop + each.offsetHeight / 2];
  const [x, y] = middle(from);
  const distance = (other) => {
    const [ox, oy] = middle(other), ahead = (ox - x) * dx + (oy - y) * dy;
    return ahead > 1 ? ahead + 2 * Math.abs((ox - x) * dy + (oy - y) * dx) : Infinity;
  };
  return [...from.parentNode.children].reduce((best, other) => (distance(other) < distance(best) ? other : best), from);
}

if (byId("map")) {
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  byId("map").onkeydown = (event) => {
    if (event.altKey || event.metaKey) return;
    if (event.key === "Escape" && drawnNode.parent) go(openAt(drawnNode.parent));
    else if (ARROWS[event.key] && event.target.matches(".tile")) neighbour(event.target, ARROWS[event.key]).focus();
    else return;
    event.preventDefault();
  };
  addEventListener("resize", () => {
    if (byId("view-code").hidden) return;
    const focused = drawnNode.children.find((node) => node.tile === document.activeElement);
    drawMap(drawnNode, here().state);
    focused?.tile.focus({ preventScroll: true });
  });
}
