// The path between two words: up the tree and down again, and word to word.
"use strict";

/**
 * A list in which each run of steps that are not `isKept` is folded into a button. `draw` gets the steps to show;
 * a folded run is {skipped, button}. What was opened is noted in the address under `name`.
 */
function folding(name, steps, isKept, what, draw) {
  const element = h("div", { id: name, tabindex: -1 }),
    opened = address.numbers(name);

  function open(first) {
    address.note(name, [...opened.add(first)].join("."));
    redraw().focus({ preventScroll: true });
  }

  function redraw() {
    const shown = [];
    for (let first = 0, end; first < steps.length; first = end) {
      for (end = first + 1; !isKept(first) && end < steps.length && !isKept(end);) end++;
      const skipped = end - first,
        text = `${whole(skipped)} more ${what}`;
      if (skipped < 3 || opened.has(first)) shown.push(...steps.slice(first, end));
      else shown.push({ skipped, text, button: button(text, open.bind(null, first), { dir: "ltr" }) });
    }
    return fill(element, draw(shown));
  }
  return redraw();
}

function climb(up, down) {
  const { tree } = semrel,
    joining = (line) => line.slice(0, -2).map((node) => ({ group: tree.sibling(node), at: tree.parents[node] }));
  const rising = [{ group: up[0] }, ...joining(up)],
    steps = [...rising, { at: up.at(-1) }, ...[{ group: down[0] }, ...joining(down)].reverse()];
  const { x, ticks } = distanceScale(
    steps.filter((step) => step.at >= tree.leaves).map((step) => tree.height(step.at)),
  );
  const isKept = (i) => i < 6 || i >= steps.length - 6 || Math.abs(i - rising.length) < 4;
  return folding("climb", steps, isKept, "joins", (shown) => {
    const rows = shown.map(({ group, at, text, button: opener }) => {
      if (opener) return { content: opener, text };
      if (group !== undefined) {
        const label = groupLabel(group, at === undefined ? group : undefined);
        return { ...label, content: h("span", label.content) };
      }
      const meeting = `They meet at ${heightText(tree.height(at))}, among ${whole(tree.sizes[at])} words`;
      return {
        content: h(
          "a",
          { dir: "ltr", href: address.to({ view: "tree", node: at, from: semrel.core.words[up[0]] }) },
          meeting,
        ),
        text: meeting,
      };
    });
    const points = shown.flatMap((step, i) =>
      step.skipped ? [] : [[step.at >= tree.leaves ? x(tree.height(step.at)) : 100, i + 0.5]],
    );
    const lines = [
      ...points.map(([across, y]) => ({ d: `M${across},${y}H100`, top: y, bottom: y })),
      ...d3.pairs(points, (a, b) => ({ d: `M${a}L${b}`, top: a[1], bottom: b[1], look: "route" })),
    ];
    return drawRows("path", rows, lines, ticks);
  });
}

function chain(a, b) {
  const { words } = semrel.core,
    links = semrel.tree.chain(a, b),
    weakest = d3.maxIndex(links, (own) => own.distance);
  const isKept = (i) => i < 8 || i >= links.length - 8 || Math.abs(i - weakest) < 2;
  const columns = [["From", (own) => words[own.from]], ["To", (own) => words[own.to]], column("Distance", "distance")];
  const row = (own) =>
    own.skipped
      ? h("li", own.button)
      : h(
          own === links[weakest] ? "li.weakest" : "li",
          wordLink(words[own.from]),
          " – ",
          wordLink(words[own.to]),
          " ",
          h(
            "small",
            { dir: "ltr" },
            compareLink(words[own.from], words[own.to], figure(own.distance)),
            own === links[weakest] && " weakest",
          ),
        );
  return folding("chain", links, isKept, "links", (shown) => [
    h("ol", { dir: semrel.direction }, shown.map(row)),
    h("p.tools", csvButton("chain", columns, links)),
  ]);
}

semrel.views.path = {
  label: "Path",
  isOffered: () => Boolean(semrel.tree),

  async draw(page, parameters) {
    page.append(heading("The path between two words"));
    const { tree, vocabulary } = semrel,
      pair = await twoWords(page, "path", parameters, "Draw the path");
    if (!pair) return;
    const ends = pair.map((word) => vocabulary.ids.get(word)),
      [up, down] = ends.map((id) => tree.ancestors(id));
    while (up.length > 1 && down.length > 1 && up.at(-2) === down.at(-2)) {
      up.pop();
      down.pop();
    }
    const compare = h("p", compareLink(...pair, "Compare the two directly"));
    if (ends[0] === ends[1]) page.append(card("No path", "Both are the same entry.", wordLink(pair[0])));
    else if (up.at(-1) >= tree.real) page.append(card("No path", "These words are in separate trees.", compare));
    else {
      page.append(
        card("Through the dendrogram", "Each line is a join, with the group that it adds.", climb(up, down)),
        card("Word to word", "The closest pair of each join. A distance leads to its evidence.", [
          chain(...ends),
          compare,
        ]),
      );
    }
  },
};
