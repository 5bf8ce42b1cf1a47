// The list beside the map: the goal, the riskiest of a folder, or what a search finds.
const byRisk = (a, b) => Boolean(a.aside) - Boolean(b.aside) || (b.risk ?? 0) - (a.risk ?? 0);
const ranked = record.symbols.toSorted(byRisk);
const pressingFirst = (a, b) => (a.state === "understood") - (b.state === "understood");

// The very name first, then names that start with the query, names that hold it, and paths.
function bestFirst(found, query) {
  const wanted = plain(query).trim(), groups = [[], [], [], []];
  for (const symbol of found) {
    const name = (symbol.plainName ??= plain(symbol.name)), last = name.slice(name.lastIndexOf(".") + 1);
    groups[name === wanted || last === wanted ? 0 : last.startsWith(wanted) ? 1 : name.includes(wanted) ? 2 : 3].push(symbol);
  }
  return groups.flat();
}

function symbolItem(symbol) {
  const [branches, changes] = symbol.why ?? [];
  const why = branches > 1 ? `${branches} branches` : changes > 1 && `${changes} changes`;
  const item = symbolLink(symbol.id,
    make("code", {}, symbol.name),
    make("small", {}, joined([symbol.state && stateBadge(symbol.state), symbol.path.split("/").at(-1), why])));
  item.title = symbol.id;
  return make("li", {}, item);
}

function listed({ q = "", state }, node) {
  const wanted = (all) => (STATES.includes(state) ? all.filter((symbol) => symbol.state === state) : all);
  if (q.trim()) return ["Found in all the code", bestFirst(search(wanted(ranked), q, (symbol) => [symbol.id]), q)];
  if (!state && !node.parent && record.goal.length) {
    return ["Your goal", record.goal.map((id) => symbols.get(id)).filter(Boolean).sort(pressingFirst)];
  }
  const title = STATES.includes(state) ? `The riskiest that are ${state}` : "The riskiest here";
  return [title, wanted(node.symbols).toSorted(byRisk).sort(pressingFirst)];
}

function drawCode(place) {
  if (!byId("map")) return;
  const node = mapNodes.get(place.at) ?? mapNodes.get(""), [title, found] = listed(place, node);
  drawMap(node, place.state);
  byId("list-title").textContent = title;
  listSome(byId("next"), found, "symbol", symbolItem, 8);
}
