// The corpus and the run: statistics, pairs against distance, the triage of bigrams, and stage times.
"use strict";

function chart(card, height, label) {
  return card.append("svg").attr("class", "chart").attr("viewBox", [0, 0, 480, height]).attr("role", "img").attr("aria-label", label);
}

function drawDistances(card, { counts, edges }) {
  const svg = chart(card, 240, "Pairs of neighbours against their distance");
  const x = d3.scaleLinear(d3.extent(edges), [48, 468]), y = d3.scaleLinear([0, d3.max(counts)], [205, 10]).nice();
  svg.selectAll("rect").data(counts).join("rect").attr("x", (_, i) => x(edges[i])).attr("y", y)
    .attr("width", (_, i) => Math.max(x(edges[i + 1]) - x(edges[i]) - 1, 1)).attr("height", (count) => y(0) - y(count));
  svg.append("g").attr("transform", "translate(0,205)").call(d3.axisBottom(x).ticks(7));
  svg.append("g").attr("transform", "translate(48,0)").call(d3.axisLeft(y).ticks(5, "~s"));
  svg.append("text").attr("x", 468).attr("y", 237).attr("text-anchor", "end").text("distance");
}

function drawStages(card, stages) {
  const svg = chart(card, stages.length * 19, "Seconds for each stage");
  const x = d3.scaleLinear([0, d3.max(stages, (stage) => stage[1]) || 1], [0, 300]);
  const rows = svg.selectAll("g").data(stages).join("g").attr("transform", (_, i) => `translate(84,${i * 19})`);
  rows.append("text").attr("x", -6).attr("y", 13).attr("text-anchor", "end").text((stage) => stage[0]);
  rows.append("rect").attr("y", 3).attr("height", 13).attr("width", (stage) => x(stage[1]));
  rows.append("text").attr("x", (stage) => x(stage[1]) + 5).attr("y", 13)
    .text((stage) => `${stage[1].toFixed(1)} s${stage[3] ? ", reused" : ""}`);
}

function drawTriage(main, { scatter, groups }) {
  const colour = (group) => (group ? d3.schemeTableau10[(group - 1) % 10] : "currentColor");
  const card = semrel.card(main, "Triage of bigrams", "A sample of each group. Axes are square roots of the scaled scores.");
  const svg = chart(card, 330, "Bigrams by PMI, t and log-likelihood ratio");
  const axes = svg.selectAll("g").data([["PMI", 1, 0, 0], ["t", 0, 1, 0], ["likelihood ratio", 0, 0, 1]]).join("g");
  axes.append("line");
  axes.append("text").attr("text-anchor", "middle").text((axis) => axis[0]);
  const dots = svg.selectAll("circle").data(scatter).join("circle").attr("r", 1.9).attr("fill", (point) => colour(point[3]));
  dots.append("title").text((point) => point[4]);

  function turn(angle) {
    const project = (point) => {
      const [a, b, c] = point.slice(0, 3).map((value) => Math.sqrt(value) - 0.5);
      const depth = a * Math.sin(angle) + b * Math.cos(angle);
      return [240 + 270 * (a * Math.cos(angle) - b * Math.sin(angle)), 165 - 210 * c - 65 * depth];
    };
    const origin = project([0, 0, 0]), tip = (axis) => project(axis.slice(1));
    axes.select("line").attr("x1", origin[0]).attr("y1", origin[1]).attr("x2", (d) => tip(d)[0]).attr("y2", (d) => tip(d)[1]);
    axes.select("text").attr("x", (d) => tip(d)[0]).attr("y", (d) => tip(d)[1] - 6);
    dots.attr("transform", (point) => `translate(${project(point)})`);
  }
  card.append("label").attr("class", "note").text("Turn ").append("input").attr("type", "range")
    .attr("min", 0).attr("max", 6.28).attr("step", 0.04).property("value", 0.6).on("input", (event) => turn(+event.target.value));
  turn(0.6);

  const rows = groups.map((g) => [`● ${g.group || "none"}`, g.size, g.excluded ? "excluded" : "kept", g.samples.slice(0, 2).join(" · ")]);
  semrel.table(semrel.card(main, "Groups of bigrams"), rows, ["group", "size", "", "samples"])
    .selectAll("td:first-child").style("color", (_, i) => colour(groups[i].group));
}

semrel.views.overview = async (main) => {
  const { vocabulary, tree } = semrel, overview = await semrel.load("overview");
  const about = `Language ${vocabulary.language}, preset ${vocabulary.preset}, built ${vocabulary.finished.slice(0, 10)}.`;
  semrel.table(semrel.card(main, "The corpus", about), overview.statistics);
  if (tree) semrel.drawTree(semrel.card(main, "The vocabulary", "Its largest groups, by their most central words."), tree.root, 16);
  semrel.chips(semrel.card(main, "Collocations", "", true), overview.phrases);
  drawTriage(main, overview);
  if (overview.distances) drawDistances(semrel.card(main, "Pairs against distance", "Every word with each of its stored neighbours."), overview.distances);
  drawStages(semrel.card(main, "Stage times"), overview.stages);
};
