// Drawing a part of the tree. Each row is ordinary text beside its own strip of the lines, so that a label can
// wrap and a page can break anywhere. In a strip, x runs from 0 to 100 and y counts rows.
"use strict";

/** Just under 1, with as many digits as tell it from 1. */
const heightText = (height) =>
  d3.format(`.${height > 0.99 && height < 1 ? Math.ceil(-Math.log10(1 - height)) + 1 : 3}~f`)(height);

/** Where a distance lies from left to right. Cosine distances crowd under 1, so they go by the logarithm of the similarity. */
function distanceScale(heights) {
  const level = semrel.core.cosine ? (height) => -Math.log(Math.max(1 - height, 1e-8)) : (height) => height;
  const height = semrel.core.cosine ? (own) => 1 - Math.exp(-own) : (own) => own;
  const [low, high] = d3.extent(heights, level),
    x = d3.scaleLinear([low, high], [86, 8]);
  const ticks = low < high ? [high, (low + high) / 2, low] : heights.length ? [low] : [];
  return { x: (own) => x(level(own)), ticks: ticks.map((own) => [x(own), heightText(height(own))]) };
}

/** A group of the tree by its most prominent words. `marked` is put first, if it is given. */
function groupLabel(node, marked) {
  const { tree, vocabulary } = semrel,
    ids = [...new Set([marked ?? [], tree.label(node)].flat())].slice(0, 5);
  const words = ids.map((id) => vocabulary.words[id]),
    size = tree.sizes[node];
  const list = wordList(words);
  if (marked !== undefined) list.firstChild.classList.add("marked");
  return {
    content: [list, size > 1 && [" ", h("small", { dir: "ltr" }, `${whole(size)} words`)]],
    text: words.join(", ") + (size > 1 ? ` (${whole(size)} words)` : ""),
  };
}

/** `lines` are {d, top, bottom, look}; `rows` are {content, text, dots}. */
function drawRows(name, rows, lines, ticks) {
  const stroke = (svg, own) =>
    svg
      .append("g")
      .attr("fill", "none")
      .selectAll("path")
      .data(own)
      .join("path")
      .attr("d", (line) => line.d)
      .attr("vector-effect", "non-scaling-stroke")
      .attr("stroke", (line) => (line.look === "route" ? BLUE : "#7d858f"))
      .attr("stroke-width", (line) => (line.look === "route" ? 3 : 1))
      .attr("stroke-dasharray", (line) => (line.look === "apart" ? "2 3" : null));
  const strips = rows.map(() => []);
  for (const line of lines)
    for (let i = Math.max(Math.ceil(line.top) - 1, 0); i <= line.bottom && i < rows.length; i++) strips[i].push(line);

  function strip(i) {
    const svg = d3
      .create("svg")
      .attr("viewBox", [0, i, 100, 1])
      .attr("preserveAspectRatio", "none")
      .attr("aria-hidden", true);
    stroke(svg, strips[i]);
    return h("div.strip", svg.node(), rows[i].dots);
  }

  function saved() {
    const svg = picture(330 + 7.5 * d3.max(rows, (row) => row.text.length), 30 + 22 * rows.length);
    stroke(svg.append("g").attr("transform", "translate(10,26) scale(3,22)"), lines);
    for (const [x, text] of ticks)
      svg
        .append("text")
        .attr("x", 10 + 3 * x)
        .attr("y", 16)
        .attr("text-anchor", "middle")
        .text(text);
    rows.forEach((row, i) =>
      svg
        .append("text")
        .attr("x", 316)
        .attr("y", 41 + 22 * i)
        .text(row.text),
    );
    return svg.node();
  }
  const axis = h(
    "div.axis",
    h(
      "div.strip",
      ticks.map(([x, text]) => h("span", { style: { insetInlineStart: `${x}%` } }, text)),
    ),
    h("span", ticks.length > 0 && "distance"),
  );
  return [
    h(
      "div.dendrogram",
      { dir: semrel.direction },
      axis,
      h(
        "ul",
        rows.map((row, i) => h("li", strip(i), h("div.label", row.content))),
      ),
    ),
    h("p.tools", svgButton(name, saved)),
  ];
}

/** The tree under `top`, at first as so many groups. `marked` is a word to point out. */
function dendrogram(top, groups, marked) {
  const { tree, vocabulary } = semrel,
    figure = h("div"),
    usual = new Set(tree.unfolding(top, groups));
  const open = usual.symmetricDifference(address.numbers("open")),
    holding = new Set(tree.ancestors(marked ?? -1));

  function toggle(node) {
    if (!open.delete(node)) tree.unfolding(node, 6).forEach((inner) => open.add(inner));
    address.note("open", [...open.symmetricDifference(usual)].join("."));
    draw().querySelector(`[data-node="${node}"]`).focus({ preventScroll: true });
  }

  function control(node, sign, style) {
    const label = `${open.has(node) ? "Fold" : "Unfold"} ${whole(tree.sizes[node])} words, joined at ${heightText(tree.height(node))}`;
    return button(sign, () => toggle(node), {
      "data-node": node,
      "aria-label": label,
      title: label,
      class: sign ? "unfold" : "dot",
      style,
    });
  }

  function draw() {
    const root = d3.hierarchy(top, (node) => (open.has(node) ? tree.children(node) : null)),
      rows = [];
    const joins = root.descendants().filter((own) => own.children);
    const { x, ticks } = distanceScale(joins.filter((own) => own.data < tree.real).map((own) => tree.height(own.data)));
    root.eachAfter((own) => {
      const node = own.data;
      if (own.children) {
        Object.assign(own, {
          x: node < tree.real ? x(tree.height(node)) : 2,
          y: d3.mean(own.children, (child) => child.y),
        });
        rows[Math.floor(own.y)].dots.push(
          control(node, "", { insetInlineStart: `${own.x}%`, top: `${(own.y % 1) * 100}%` }),
        );
        return;
      }
      const { content, text } = groupLabel(node, holding.has(node) ? marked : undefined),
        isGroup = node >= tree.leaves;
      const zoom =
        isGroup && h("a.zoom", { href: address.to({ view: "tree", node, from: vocabulary.words[marked] }) }, "zoom");
      Object.assign(own, { x: 100, y: rows.length + 0.5 });
      rows.push({ text, dots: [], content: [isGroup && control(node, "+", {}), h("span", content, " ", zoom)] });
    });
    const lines = root.links().map(({ source, target }) => ({
      d: `M${source.x},${source.y}V${target.y}H${target.x}`,
      top: Math.min(source.y, target.y),
      bottom: Math.max(source.y, target.y),
      look: source.data >= tree.real && "apart",
    }));
    return fill(figure, drawRows("dendrogram", rows, lines, ticks));
  }
  return draw();
}
