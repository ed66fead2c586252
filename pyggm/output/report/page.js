"use strict";
// Variables are numbered by position. Names reach the page only as text nodes, never as markup.

const MOST_DRAWN = 40;
const MOST_MATCHES = 12;
const MOST_LEVEL_LABELS = 12;
const RING = 170;

const byId = (id) => document.getElementById(id);
const { names, labels, notes, nodes, excluded, edges, significant, first } = JSON.parse(byId("data").textContent);
const [search, matchList] = [byId("search"), byId("matches")];

const incident = names.map(() => []);
edges.source.forEach((source, edge) => {
  incident[source].push(edge);
  incident[edges.target[edge]].push(edge);
});

const otherEnd = (edge, variable) => edges.source[edge] + edges.target[edge] - variable;
const strength = (edge) => Math.abs(edges.partial_correlation[edge]);
const sign = (edge) => (edges.partial_correlation[edge] > 0 ? "positive" : "negative");
const signed = (value) => (value > 0 ? "+" : "−") + Math.abs(value).toFixed(2);
const chance = (value) => (value >= 0.00095 ? value.toFixed(3) : value.toExponential(1).replace(/-(\d)$/, "-0$1"));
const labelOf = (variable) => labels[variable] || names[variable];
const address = (variable) => "#gene=" + encodeURIComponent(names[variable]);
const shortened = (text, longest) => ([...text].length > longest ? [...text].slice(0, longest - 1).join("") + "…" : text);

const builder = (namespace) => (tag, attributes, ...children) => {
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
};
const html = builder(document.body.namespaceURI);
const svg = builder(byId("network").namespaceURI);

// The name, unless the label already gives it.
const alias = (variable) =>
  `${labelOf(variable)}: `.startsWith(`${names[variable]}: `) ? [] : [" ", html("small", {}, names[variable])];

// The picture

function drawEdge(edge, [x1, y1], [x2, y2], spoke) {
  const [x, y] = [(x1 + x2) / 2, (y1 + y2) / 2];
  // A chord bends toward the centre, unless it would then seem to pass through it.
  const bend = Math.hypot(x, y) > RING / 2 ? [-0.25 * x, -0.25 * y] : [0.12 * (y1 - y2), 0.12 * (x2 - x1)];
  if (Math.hypot(x, y) <= RING / 2 && bend[0] * x + bend[1] * y < 0) bend.forEach((part, i) => (bend[i] = -part));
  const through = spoke ? [x, y] : [x + bend[0], y + bend[1]];
  const kinds = [sign(edge), spoke && "spoke", edges.q_value?.[edge] > significant && "doubtful"];
  const look = { class: kinds.filter(Boolean).join(" "), "stroke-width": 0.8 + 9 * strength(edge) };
  const tip = `${labelOf(edges.source[edge])} – ${labelOf(edges.target[edge])}: ${signed(edges.partial_correlation[edge])}`;
  return svg("path", { d: `M${x1} ${y1} Q${through} ${x2} ${y2}`, ...look }, svg("title", {}, tip));
}

const radiusOf = (variable) => Math.min(3.5 + 1.6 * Math.sqrt(incident[variable].length), 12);

function drawNeighbour(variable, [x, y], outward) {
  const gap = (radiusOf(variable) + (outward ? 4 : 7)) / RING;
  const turn = outward ? (Math.atan(y / x) * 180) / Math.PI : 0;
  const place = {
    transform: `translate(${x * gap} ${y * gap * (outward ? 1 : 1.3)}) rotate(${turn})`,
    "text-anchor": !outward && Math.abs(x) < 1 ? "middle" : x > 0 ? "start" : "end",
  };
  return svg(
    "a",
    { href: address(variable), transform: `translate(${x} ${y})` },
    svg("title", {}, [...new Set([labelOf(variable), names[variable]])].join("\n")),
    svg("circle", { r: radiusOf(variable) }),
    svg("text", place, shortened(labelOf(variable), outward ? 14 : 18)),
  );
}

function draw(centre, spokes) {
  const places = new Map([[centre, [0, 0]]]);
  spokes.forEach((edge, i) => {
    const angle = (2 * Math.PI * (i + 0.5)) / spokes.length;
    places.set(otherEnd(edge, centre), [RING * Math.sin(angle), -RING * Math.cos(angle)]);
  });
  const neighbours = [...places.keys()].slice(1);
  const chords = neighbours.flatMap((variable) =>
    incident[variable].filter((edge) => edges.source[edge] === variable && neighbours.includes(edges.target[edge])),
  );
  const line = (edge, spoke) => drawEdge(edge, places.get(edges.source[edge]), places.get(edges.target[edge]), spoke);
  const name = svg("text", { y: -25, "text-anchor": "middle" }, shortened(labelOf(centre), 24));
  byId("network").replaceChildren(
    ...chords.map((edge) => line(edge, false)),
    ...spokes.map((edge) => line(edge, true)),
    ...neighbours.map((variable) => drawNeighbour(variable, places.get(variable), spokes.length > MOST_LEVEL_LABELS)),
    svg("g", { class: "centre" }, svg("circle", { r: 12 }), name),
  );
}

// The facts beside it

const COLUMNS = [
  ["partial_correlation", "Partial corr.", signed],
  ["q_value", "q", chance],
  ["frequency", "Frequency", (value) => value.toFixed(2)],
].filter(([column]) => column in edges);

function neighbourRow(edge, centre) {
  const variable = otherEnd(edge, centre);
  const link = html("a", { href: address(variable) }, labelOf(variable));
  const mark = edges.same_gene?.[edge] ? [" ", html("mark", {}, "same gene")] : [];
  const cells = COLUMNS.map(([column, , format], i) => {
    const value = edges[column][edge];
    return html("td", { class: i ? "number" : `number ${sign(edge)}` }, value === null ? "" : format(value));
  });
  return html("tr", {}, html("td", {}, link, ...alias(variable), ...mark), ...cells);
}

function describe(centre, spokes) {
  const drawn = spokes.length > MOST_DRAWN ? ` (the strongest ${MOST_DRAWN} are drawn)` : "";
  const facts = [
    ...notes.map(([heading, values]) => [heading, values[centre] === labels[centre] ? "" : values[centre]]),
    ["excluded", excluded[centre]],
    ["edges", spokes.length.toLocaleString("en") + drawn],
    ["module", nodes.module[centre]],
    ["R²", spokes.length && nodes.r_squared[centre].toFixed(2)],
  ].filter(([, fact]) => fact);
  const headings = COLUMNS.map(([, heading]) => html("th", { class: "number" }, heading));
  const table = html("table", {}, html("thead", {}, html("tr", {}, html("th", {}, "Neighbour"), ...headings)));
  const rows = table.createTBody();
  for (const edge of spokes) rows.append(neighbourRow(edge, centre));
  byId("details").replaceChildren(
    html("h3", {}, labelOf(centre), ...alias(centre)),
    html("dl", {}, ...facts.flatMap(([term, fact]) => [html("dt", {}, term), html("dd", {}, fact)])),
    spokes.length ? html("div", { class: "scroll" }, table) : "",
  );
}

// The address names the gene, so that the back button and bookmarks work.
function show() {
  const named = names.indexOf(new URLSearchParams(location.hash.slice(1)).get("gene"));
  const centre = named < 0 ? first : named;
  const spokes = [...incident[centre]].sort((one, other) => strength(other) - strength(one));
  draw(centre, spokes.slice(0, MOST_DRAWN));
  describe(centre, spokes);
  if (named >= 0) byId("explorer").scrollIntoView({ block: "nearest" });
}

// The search

let lowered;
let matches = [];
let chosen = 0;

// Exact names and labels come first, then those that begin with the query, then any text that holds it.
function find(query) {
  lowered ??= [names, labels, ...notes.map(([, values]) => values)].map((texts) => texts.map((text) => text.toLowerCase()));
  const [wanted, own] = [query.toLowerCase(), lowered.slice(0, 2)];
  const tests = [
    [[names], (text) => text === query],
    [own, (text) => text === wanted],
    [own, (text) => text.startsWith(wanted)],
    [lowered, (text) => text.includes(wanted)],
  ];
  const found = new Set();
  for (const [columns, passes] of tests) {
    for (const texts of columns) {
      for (let variable = 0; variable < texts.length && found.size < MOST_MATCHES; variable++) {
        if (passes(texts[variable])) found.add(variable);
      }
    }
  }
  return [...found];
}

function listMatches(open) {
  const options = matches.map((variable, i) => {
    const degree = incident[variable].length;
    const remark = excluded[variable] ? "excluded" : `${degree} edge${degree === 1 ? "" : "s"}`;
    const state = { id: `match-${i}`, role: "option", "aria-selected": i === chosen };
    const option = html("li", state, labelOf(variable), ...alias(variable), html("small", {}, ` · ${remark}`));
    option.addEventListener("click", () => go(variable));
    return option;
  });
  matchList.replaceChildren(...(options.length ? options : [html("li", {}, "No variable matches.")]));
  matchList.hidden = !open;
  search.setAttribute("aria-expanded", open);
  search.setAttribute("aria-activedescendant", `match-${chosen}`);
}

function go(variable) {
  location.hash = address(variable);
  search.select();
  listMatches(false);
}

search.addEventListener("input", () => {
  const query = search.value.trim();
  [matches, chosen] = [query ? find(query) : [], 0];
  listMatches(query !== "");
});
search.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && matches.length) {
    event.preventDefault();
    chosen = (chosen + step + matches.length) % matches.length;
    listMatches(true);
  }
  if (event.key === "Enter" && matches.length) go(matches[chosen]);
});
search.addEventListener("blur", () => listMatches(false));
matchList.addEventListener("mousedown", (event) => event.preventDefault()); // The search keeps the focus.
// A link to the gene already shown changes no address, and must still bring the picture into view.
document.addEventListener("click", (event) => {
  if (event.target.closest("a")?.hash === location.hash) show();
});
addEventListener("hashchange", show);
show();
