"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const COLOURS = ["#2f6fde", "#e07b00", "#1a9850", "#d73060", "#8856d6", "#00a0b0", "#8c6d31"];
const FORMATS = { md: "Markdown", csv: "CSV", tex: "LaTeX" };
const PAGE_SIZE = 25;
const byId = (id) => document.getElementById(id);

// Children are appended as nodes or as text, so nothing from the data is ever read as HTML.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function table({ header, rows, text_columns }) {
  const line = (tag) => (cells) =>
    html("tr", {}, ...cells.map((cell, i) => html(tag, i < text_columns ? {} : { class: "figure" }, cell)));
  const head = header.some(Boolean) ? [line("th")(header)] : [];
  return html("table", {}, html("thead", {}, ...head), html("tbody", {}, ...rows.map(line("td"))));
}

function tableFigure(content) {
  const downloads = Object.entries(content.files).map(([suffix, text]) =>
    html("a", { href: URL.createObjectURL(new Blob([text])), download: `${content.name}.${suffix}` }, FORMATS[suffix]));
  return html("figure", {}, html("figcaption", {}, html("b", {}, content.title), ...downloads), table(content),
    ...content.notes.map((note) => html("div", { class: "hint" }, note)));
}

function curvesFigure(curves) {
  const all = Object.values(curves);
  const losses = all.flatMap((curve) => [...curve.train_loss, ...curve.valid_loss]);
  const lastStep = Math.max(...all.flatMap((curve) => curve.step));
  const low = Math.floor(Math.min(...losses) * 5) / 5;
  const high = Math.ceil(Math.max(...losses) * 5 + 1e-9) / 5;
  const x = (step) => 45 + (570 * step) / lastStep;
  const y = (loss) => 225 - (210 * (loss - low)) / (high - low);
  const chart = svg("svg", { viewBox: "0 0 640 260", role: "img", "aria-label": "Learning curves" });
  for (let tick = 0; tick <= 4; tick++) {
    const loss = low + ((high - low) * tick) / 4;
    const step = Math.round((lastStep * tick) / 4);
    chart.append(
      svg("line", { x1: x(0), x2: x(lastStep), y1: y(loss), y2: y(loss) }),
      svg("text", { x: 38, y: y(loss) + 4, "text-anchor": "end" }, loss.toFixed(2)),
      svg("text", { x: x(step), y: 245, "text-anchor": "middle" }, String(step)));
  }
  const legend = html("div", { class: "legend" });
  Object.entries(curves).forEach(([name, curve], index) => {
    const colour = COLOURS[index % COLOURS.length];
    for (const [column, dashes] of [["train_loss", "4 4"], ["valid_loss", "none"]]) {
      const points = curve.step.map((step, i) => [x(step), y(curve[column][i])]);
      chart.append(
        svg("polyline", { points: points.join(" "), fill: "none", stroke: colour, "stroke-dasharray": dashes }),
        ...points.map(([cx, cy]) => svg("circle", { cx, cy, r: 2, fill: colour })));
    }
    legend.append(html("span", { style: `color: ${colour}` }, `● ${name}`));
  });
  const caption = html("figcaption", {}, html("b", {}, "Loss per word by step: valid solid, train dashed"));
  return html("figure", {}, caption, chart, legend);
}

// One row of A^scale: the number of walks of that length from `start` to each node.
function walks(parents, start, scale) {
  let counts = parents.map((_, node) => Number(node === start));
  for (let step = 0; step < scale; step++) {
    const next = counts.map(() => 0);
    parents.forEach((parent, node) => {
      if (parent < 0) return;
      next[parent] += counts[node];
      next[node] += counts[parent];
    });
    counts = next;
  }
  return counts;
}

function treeView({ labels, parents }) {
  let selected = 0;
  const depths = [];
  parents.forEach((parent) => depths.push(parent < 0 ? 0 : depths[parent] + 1));
  const options = Array.from({ length: data.scales }, (_, k) => html("option", {}, String(k + 1)));
  const scale = html("select", {}, ...options);
  const nodes = labels.map((label, node) => html("button", { style: `margin-left: ${depths[node]}em` }, label));
  function paint() {
    walks(parents, selected, Number(scale.value)).forEach((count, node) => {
      nodes[node].classList.toggle("reached", count > 0);
      nodes[node].setAttribute("aria-pressed", node === selected);
      if (count > 1) nodes[node].dataset.walks = count;
      else delete nodes[node].dataset.walks;
    });
  }
  nodes.forEach((button, node) => button.addEventListener("click", () => { selected = node; paint(); }));
  scale.addEventListener("change", paint);
  paint();
  return html("div", {},
    html("p", {}, html("label", {}, "Scale ", scale), " ",
      html("span", { class: "hint" }, "Pick a node to see what it reaches, and by how many walks.")),
    html("div", { class: "tree" }, ...nodes));
}

function exampleView(example) {
  const details = html("details", {}, html("summary", {}, html("code", {}, example.name), example.reference));
  details.addEventListener("toggle", () => {
    const rows = [["id", example.id], ["Reference", example.reference],
      ...data.systems.map((system, i) => [system, example.summaries[i]])];
    details.append(html("pre", {}, example.code), table({ header: [], rows, text_columns: 2 }), treeView(example));
  }, { once: true });
  return details;
}

const searchable = data.examples.map((e) => [e.id, e.code, e.reference, ...e.summaries].join("\n").toLowerCase());
let matches = [];

function showMore() {
  const shown = byId("list").childElementCount;
  byId("list").append(...matches.slice(shown, shown + PAGE_SIZE).map(exampleView));
  byId("more").hidden = shown + PAGE_SIZE >= matches.length;
}

function search() {
  const terms = byId("search").value.toLowerCase().split(/\s+/);
  matches = data.examples.filter((_, i) => terms.every((term) => searchable[i].includes(term)));
  const sample = data.examples.length < data.testRows ? `, sampled from ${data.testRows} test rows` : "";
  byId("count").textContent = `${matches.length} of ${data.examples.length} examples${sample} of ${data.corpus}`;
  byId("list").replaceChildren();
  showMore();
}

for (const suite of data.suites) {
  byId("results").append(html("h3", {}, suite.title), ...suite.tables.map(tableFigure), curvesFigure(suite.curves));
}
byId("bands").append(...data.bands.map(tableFigure));
byId("audit").append(tableFigure(data.audit));
byId("search").addEventListener("input", search);
byId("more").addEventListener("click", showMore);
search();
