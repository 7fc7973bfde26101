// Users' text reaches the page only as text nodes, never as markup.
const content = JSON.parse(document.getElementById("content").textContent);
const GREY = "#bbbbbb", INK = "#444444", HOSTILE = "#D55E00", PREDICTED = "#0072B2", CONCERNED = "#E69F00";
const MOST_MATCHES = 12, MOST_NAMES = 20, CLICK_RADIUS = 14;
const byId = id => document.getElementById(id);
const range = count => Array.from({ length: count }, (_, index) => index);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = share => share > 0.999 ? "over 99.9%" : share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 3 });

let view, neighbours, hostile, drawing, tables = [];
let actor = null, explained = null;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const isTarget = row => row >= view.firstTarget;
const twoMode = () => view.firstTarget < view.ids.length;
const link = (text, onclick) => element("button", { type: "button", className: "link", onclick }, text);
const actorLink = (row, text = view.ids[row]) => link(text, () => choose(row, true));
const nameAndMode = row => view.ids[row] + (twoMode() ? ` (${isTarget(row) ? "target" : "source"})` : "");

// The drawing

const fill = (name, columns) => { drawing.get_model_by_name(name).data = columns; };
const colouring = () => view.colourings[byId("colouring").selectedIndex];
const points = rows => ({ x: rows.map(row => view.x[row]), y: rows.map(row => view.y[row]), name: rows.map(row => view.ids[row]) });

function segments(pairs) {
  const [from, to] = [0, 1].map(end => points(pairs.map(pair => pair[end])));
  return { x0: from.x, y0: from.y, x1: to.x, y1: to.y };
}

function dots(rows, least) {
  const { codes } = colouring(), usual = Math.min(9, Math.max(2.5, 120 / Math.sqrt(view.ids.length)));
  const mean = 2 * view.lists[0].source.length / view.ids.length + 1;
  return {
    ...points(rows),
    colour: rows.map(row => content.palette[codes[row]] ?? GREY),
    size: rows.map(row => Math.max(least, usual * ((neighbours[row].length + 1) / mean) ** 0.25)),
    marker: rows.map(row => isTarget(row) ? "square" : "circle"),
  };
}

function drawNetwork() {
  const { names, codes } = colouring();
  const key = (colour, name) => element("span", {}, element("i", { style: `background: ${colour}` }), name);
  const others = codes.includes(-1) ? [key(GREY, "other or unknown")] : [];
  byId("legend").replaceChildren(...names.map((name, code) => key(content.palette[code], name)), ...others);
  if (!drawing) return;
  const { source, target } = view.lists[0], faded = actor !== null || explained !== null;
  const step = Math.ceil(source.length / content.mostDrawnTies) || 1;
  const pairs = range(Math.floor(source.length / step)).map(index => [source[index * step], target[index * step]]);
  const alpha = Math.min(0.5, Math.max(0.05, 7 / Math.sqrt(pairs.length))) * (faded ? 0.4 : 1);
  fill("ties", { ...segments(pairs), alpha: pairs.map(() => alpha) });
  fill("actors", { ...dots(range(view.ids.length), 2), alpha: view.ids.map(() => faded ? 0.3 : 0.9) });
  light(explained ? explanationLines() : actorLines());
}

function actorLines() {
  if (actor === null) return [];
  const { source, target } = view.lists[0];
  return rowsOf(view.lists[0], actor).map(row => ({ ends: [source[row], target[row]], colour: hostile.has(row) ? HOSTILE : INK, width: 0.8 }));
}

function explanationLines() {
  const { ends, concerned } = explained;
  const predicted = ends.length > 1 ? [{ ends, colour: PREDICTED, width: 3, dash: "dashed" }] : [];
  const tied = concerned.flatMap(row => ends.filter(end => neighbours[row].includes(end)).map(end => [end, row]));
  return [...tied.map(ends => ({ ends, colour: CONCERNED, width: 2 })), ...predicted];
}

function light(lines) {
  const leading = explained?.ends ?? (actor === null ? [] : [actor]);
  const lit = [...new Set([...leading, ...lines.flatMap(line => line.ends)])].reverse(), shown = dots(lit, 7);
  const named = [...leading], thinning = Math.min(1, Math.sqrt(MOST_NAMES / lines.length));
  const hasRoom = row => named.every(other => Math.abs(view.x[row] - view.x[other]) > 0.2 || Math.abs(view.y[row] - view.y[other]) > 0.07);
  for (const row of lit) if (named.length < MOST_NAMES && hasRoom(row)) named.push(row);
  fill("lit ties", {
    ...segments(lines.map(line => line.ends)),
    colour: lines.map(line => line.colour),
    width: lines.map(line => line.dash ? line.width : line.width * thinning),
    dash: lines.map(line => line.dash ?? "solid"),
  });
  fill("lit actors", { ...shown, size: shown.size.map((size, index) => leading.includes(lit[index]) ? 16 : size) });
  fill("names", points(named));
}

function chooseNearest({ x, y }) {
  const distances = view.ids.map((_, row) => Math.hypot(view.x[row] - x, view.y[row] - y));
  const nearest = distances.reduce((best, distance, row) => distance < distances[best] ? row : best, 0);
  const plot = drawing.get_model_by_name("plot"), pixel = (plot.x_range.end - plot.x_range.start) / plot.inner_width;
  choose(distances[nearest] <= CLICK_RADIUS * pixel ? nearest : null);
}

// The reasons

function concernedBy(list, row) {
  const source = list.source[row];
  if (!list.target) {
    const label = list.labels[list.label[row]];
    return [`neighbours known to be “${label}”`, neighbours[source].filter(other => view.knownLabels[other]?.includes(label))];
  }
  const own = new Set(neighbours[source]), theirs = neighbours[list.target[row]];
  if (!twoMode()) return ["common neighbours", theirs.filter(other => own.has(other))];
  const alike = other => other !== source && neighbours[other].some(each => each !== list.target[row] && own.has(each));
  return ["sources tied to this target who share another with this source", theirs.filter(alike)];
}

function explain(list, row) {
  const ends = [list.source, list.target].filter(Boolean).map(column => column[row]);
  const [kind, concerned] = concernedBy(list, row);
  explained = { ends, concerned };
  const what = ends.map(end => view.ids[end]).join(view.directed ? " → " : " and ") + (list.label ? `, “${list.labels[list.label[row]]}”` : "");
  const reason = list.reason ? ` Reasons: ${reasonText(list, list.reason[row])}.` : "";
  byId("why").replaceChildren(
    element("b", {}, `${what}: ${percent(list.probability[row])}.`),
    `${reason} ${concerned.length ? `Lit up are the ${kind} (${concerned.length})` : `There are no ${kind}`}`,
    ...concerned.slice(0, MOST_NAMES).flatMap((other, place) => [place ? ", " : ": ", actorLink(other)]),
    concerned.length > MOST_NAMES ? " and others." : ".",
  );
  drawNetwork();
  byId("why").scrollIntoView({ block: "nearest" });
}

// The tables. DataTables asks for one page at a time, so that a list of any length opens at once.

const reasonText = (list, code) => list.reasons[code].map(phrase => list.phrases[phrase]).join("; ");
const rowsOf = (list, row) => range(list.source.length).filter(index => list.source[index] === row || list.target?.[index] === row);

function columnsOf(list) {
  const actors = (title, values) => ({ title, values, texts: () => view.ids, cell: actorLink });
  const [from, to] = view.directed ? ["From", "To"] : ["Actor", "Other actor"];
  let reasons;
  return [
    actors(list.target ? from : "Actor", list.source),
    actors("Through", list.middle),
    actors(to, list.target),
    { title: list.target ? "Type" : "Label", values: list.label, texts: () => list.labels, cell: code => list.labels[code] },
    { title: "Events", values: list.count, cell: count => count.toLocaleString("en") },
    { title: "Probability", values: list.probability, cell: percent },
    {
      title: "Reasons",
      values: list.reason,
      texts: () => reasons ??= list.reasons.map((_, code) => reasonText(list, code)),
      cell: code => reasonText(list, code),
    },
  ].filter(column => column.values);
}

function matchingRows(list, columns, request) {
  const least = byId("least").valueAsNumber / 100 || 0, wanted = request.search.value.trim().toLowerCase();
  const own = actor === null ? range(list.source.length) : rowsOf(list, actor);
  let rows = least && list.probability ? own.filter(row => list.probability[row] >= least) : own;
  if (wanted) {
    const searched = columns.filter(column => column.texts);
    const found = searched.map(column => column.texts().map(text => text.toLowerCase().includes(wanted)));
    rows = rows.filter(row => searched.some((column, place) => found[place][column.values[row]]));
  }
  for (const { column, dir } of request.order.toReversed()) {
    const { values, texts } = columns[column], names = texts?.(), sign = dir === "desc" ? -1 : 1;
    const { compare } = new Intl.Collator("en", { numeric: true });
    const ranks = [];
    if (names) range(names.length).sort((a, b) => compare(names[a], names[b])).forEach((code, rank) => { ranks[code] = rank; });
    const keys = names ? values.map(code => ranks[code]) : values;
    rows.sort((a, b) => sign * (keys[a] - keys[b]));
  }
  return [rows, own.length];
}

function makeTable(list) {
  const table = element("table", { className: "compact hover" }), columns = columnsOf(list);
  const section = element("section", { id: list.name }, element("h3", {}, list.title), element("p", { className: "soft" }, list.note), table);
  byId("lists").append(section);
  const cells = columns.map(({ title, values, texts, cell }) => ({
    title,
    className: title === "Reasons" ? "reasons" : "",
    orderSequence: texts ? ["asc", "desc"] : ["desc", "asc"],
    render: (_, type, { row }) => type === "display" ? element("span", {}, cell(values[row])) : "",
  }));
  const why = { title: "Drawing", orderable: false, render: (_, type, { row }) => type === "display" ? link("show", () => explain(list, row)) : "" };
  const leading = columns.findIndex(column => column.title === "Probability" || column.title === "Events");
  return new DataTable(table, {
    serverSide: true,
    autoWidth: false,
    searchDelay: 150,
    order: leading < 0 ? [] : [[leading, "desc"]],
    columns: [...cells, ...(list.probability ? [why] : [])].map(column => ({ data: null, type: "string", ...column })),
    layout: { topStart: null, topEnd: "search", bottomEnd: { paging: { numbers: false, firstLast: false } } },
    language: { search: "Filter", info: "_START_ to _END_ of _TOTAL_", infoEmpty: "", zeroRecords: "Nothing matches.", emptyTable: "Nothing matches." },
    ajax(request, respond) {
      const [rows, total] = matchingRows(list, columns, request);
      section.hidden = !total;
      const data = rows.slice(request.start, request.start + request.length).map(row => ({ row }));
      respond({ draw: request.draw, recordsTotal: total, recordsFiltered: rows.length, data });
    },
  });
}

// Choosing an actor

function describe() {
  const labels = view.knownLabels[actor];
  byId("actor").textContent = actor === null ? "All actors" : nameAndMode(actor);
  byId("about").textContent = actor === null
    ? `${plural(view.ids.length, "actor")} and ${plural(view.lists[0].source.length, "tie")}. Search for an actor, or click one in the drawing.`
    : `${plural(neighbours[actor].length, "neighbour")}.${labels ? ` Known to be: ${labels.join(", ")}.` : ""}`;
  if (actor !== null && !view.lists.slice(1).some(list => rowsOf(list, actor).length)) byId("about").append(" No prediction concerns this actor.");
  byId("everyone").hidden = actor === null;
  byId("why").replaceChildren(actor !== null && hostile.size ? "Hostile ties are drawn in red." : "");
  byId("matches").replaceChildren();
  drawNetwork();
}

function choose(row, focus = false) {
  [actor, explained] = [row, null];
  for (const table of tables) table.search("").draw();
  describe();
  if (focus) byId("actor").focus();
}

function matches() {
  const typed = byId("search").value, wanted = typed.trim().toLowerCase();
  if (!wanted) return [];
  const closeness = row => view.ids[row] === typed ? 0 : view.ids[row].length + view.ids[row].toLowerCase().indexOf(wanted);
  return range(view.ids.length).filter(row => view.ids[row].toLowerCase().includes(wanted)).sort((a, b) => closeness(a) - closeness(b));
}

function listMatches() {
  const found = matches(), more = found.length - MOST_MATCHES;
  const rest = more > 0 ? `and ${more.toLocaleString("en")} more` : found.length || !byId("search").value ? "" : "No actor here has such an id.";
  byId("matches").replaceChildren(...found.slice(0, MOST_MATCHES).map(row => actorLink(row, nameAndMode(row))), rest);
}

function open() {
  view = content.views[byId("network").selectedIndex];
  const { source, target } = view.lists[0], ends = view.ids.map(() => []);
  source.forEach((from, row) => { ends[from].push(target[row]); ends[target[row]].push(from); });
  [neighbours, hostile, actor, explained] = [view.directed ? ends.map(rows => [...new Set(rows)]) : ends, new Set(view.hostile), null, null];
  byId("note").textContent = view.note;
  byId("colouring").replaceChildren(...view.colourings.map(({ title }) => new Option(title)));
  for (const table of tables) table.destroy();
  byId("lists").replaceChildren();
  tables = [...view.lists.slice(1), view.lists[0]].map(makeTable);
  describe();
}

byId("network").append(...content.views.map(({ name }) => new Option(name)));
byId("network").onchange = open;
byId("colouring").onchange = drawNetwork;
byId("least").oninput = () => tables.forEach(table => table.draw());
byId("everyone").onclick = () => choose(null, true);
byId("search").oninput = listMatches;
byId("search").onkeydown = event => {
  if (event.key === "Enter" && matches().length) choose(matches()[0]);
  if (event.key === "ArrowDown") byId("matches").querySelector("button")?.focus();
};
open();
await Bokeh.embed.embed_item(content.drawing, "drawing");
drawing = Bokeh.documents[0];
drawing.get_model_by_name("plot").on_event("tap", chooseNearest);
drawNetwork();
requestAnimationFrame(() => requestAnimationFrame(() => { document.body.dataset.ready = performance.now(); }));
