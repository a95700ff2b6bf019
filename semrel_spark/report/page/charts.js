// Charts. Their colours are attributes, so that a saved one looks the same without the page.
"use strict";

const BLUE = "#4a86c5";

function picture(width, height) {
  return d3
    .create("svg")
    .attr("viewBox", [0, 0, width, height])
    .attr("width", width)
    .attr("height", height)
    .attr("font-family", "sans-serif")
    .attr("font-size", 12)
    .attr("fill", "currentColor");
}

/** A chart as wide as `parent`, and the tools below it. */
function chart(parent, name, height, draw, ...tools) {
  const width = Math.max(parent.clientWidth, 260),
    svg = picture(width, height).attr("class", "chart").attr("role", "img").attr("aria-label", name);
  draw(svg, width);
  return [
    svg.node(),
    h(
      "p.tools",
      tools,
      svgButton(name, () => svg.node()),
    ),
  ];
}

/** Rows of [label, value, text after the bar]. */
function bars(parent, name, rows) {
  return chart(parent, name, rows.length * 20, (svg, width) => {
    const left = Math.min(8 + 7 * d3.max(rows, ([label]) => label.length), width / 2);
    const x = d3.scaleLinear([0, d3.max(rows, (row) => row[1]) || 1], [0, width - left - 90]);
    const row = svg
      .selectAll("g")
      .data(rows)
      .join("g")
      .attr("transform", (_, i) => `translate(${left},${i * 20})`);
    row
      .append("text")
      .attr("x", -6)
      .attr("y", 14)
      .attr("text-anchor", "end")
      .text(([label]) => label)
      .filter(([label]) => 7 * label.length > left)
      .attr("textLength", left - 8)
      .attr("lengthAdjust", "spacingAndGlyphs");
    row
      .append("rect")
      .attr("y", 3)
      .attr("height", 14)
      .attr("fill", BLUE)
      .attr("width", (own) => x(own[1]));
    row
      .append("text")
      .attr("x", (own) => x(own[1]) + 5)
      .attr("y", 14)
      .text((own) => own[2]);
  });
}

function histogram(parent, name, unit, { counts, edges }) {
  return chart(parent, name, 240, (svg, width) => {
    const x = d3.scaleLinear(d3.extent(edges), [44, width - 14]),
      y = d3.scaleLinear([0, d3.max(counts)], [205, 10]).nice();
    svg
      .selectAll("rect")
      .data(counts)
      .join("rect")
      .attr("fill", BLUE)
      .attr("x", (_, i) => x(edges[i]))
      .attr("y", y)
      .attr("width", (_, i) => Math.max(x(edges[i + 1]) - x(edges[i]) - 1, 1))
      .attr("height", (count) => y(0) - y(count));
    svg
      .append("g")
      .attr("transform", "translate(0,205)")
      .call(d3.axisBottom(x).ticks(width / 70));
    svg.append("g").attr("transform", "translate(44,0)").call(d3.axisLeft(y).ticks(5, "~s"));
    svg
      .append("text")
      .attr("x", width - 14)
      .attr("y", 237)
      .attr("text-anchor", "end")
      .text(unit);
  });
}
