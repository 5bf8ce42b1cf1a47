// Lay items out in rows that keep them near square. They come largest first, each with a `size`.
function squarify(items, x, y, width, height) {
  const scale = (width * height) / items.reduce((sum, item) => sum + item.size, 0);
  const boxes = [];
  for (let start = 0; start < items.length; ) {
    const side = Math.min(width, height);
    let end = start, area = 0, worst = Infinity;
    for (; end < items.length; end++) {
      const added = items[end].size * scale;
      const square = ((area + added) / side) ** 2;
      const ratio = Math.max((items[start].size * scale) / square, square / added);
      if (ratio > worst) break;
      [worst, area] = [ratio, area + added];
    }
    const depth = area / side, upright = width >= height;
    let along = 0;
    for (const item of items.slice(start, end)) {
      const length = (item.size * scale) / depth;
      boxes.push(upright ? [item, x, y + along, depth, length] : [item, x + along, y, length, depth]);
      along += length;
    }
    if (upright) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
    start = end;
  }
  return boxes;
}

const largestFirst = (items) => [...items].sort((a, b) => b.size - a.size);

// Folders and files by their paths, and the whole by "". Each node has every symbol under it.
function treeOf(name, symbols) {
  const MOST_TILES = 40, nodes = new Map();
  const branch = (id, name, symbols, children) => {
    const node = { id, name, symbols, children, size: symbols.reduce((sum, symbol) => sum + symbol.size, 0) };
    for (const child of children) child.parent = node;
    nodes.set(id, node);
    return node;
  };
  // A crowd is dealt into groups by name, so that every tile stays large enough to use.
  const grouped = (id, crowd) => {
    if (crowd.length <= MOST_TILES) return crowd;
    crowd.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    const each = Math.ceil(Math.sqrt(crowd.length)), groups = [];
    for (let start = 0; start < crowd.length; start += each) {
      const some = crowd.slice(start, start + each), title = `${some[0].name} … ${some.at(-1).name}`;
      groups.push(some.length > 1 ? branch(`${id}/${title}`, title, some.flatMap((node) => node.symbols), some) : some[0]);
    }
    return grouped(id, groups);
  };
  const grow = (name, symbols, depth) => {
    const id = symbols[0].parts.slice(0, depth).join("/"), inside = Map.groupBy(symbols, (symbol) => symbol.parts[depth]);
    if (inside.has(undefined)) {
      const leaves = symbols.map((s) => (s.node = { name: s.name, size: s.size, symbols: [s], symbol: s }));
      return branch(id, name, symbols, grouped(id, leaves));
    }
    const [[first, all]] = inside;
    if (inside.size === 1 && all[0].parts.length > depth + 1) {
      return nodes.set(id, grow(`${name}/${first}`, all, depth + 1)).get(id);
    }
    return branch(id, name, symbols, grouped(id, [...inside].map(([part, some]) => grow(part, some, depth + 1))));
  };
  for (const symbol of symbols) symbol.parts = symbol.path.split("/");
  if (symbols.length) grow(name, symbols, 0);
  return nodes;
}
