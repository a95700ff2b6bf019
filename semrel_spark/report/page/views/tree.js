// The whole dendrogram, or the part under one node. `from` is the word that one came from.
"use strict";

semrel.views.tree = {
  label: "Dendrogram",
  isOffered: () => Boolean(semrel.tree),

  draw(page, parameters) {
    const { tree, vocabulary } = semrel,
      asked = parseInt(parameters.get("node"), 10),
      from = parameters.get("from");
    const top = asked >= 0 && asked <= tree.root ? asked : tree.root;
    const wider = tree.ancestors(top).find((node) => tree.sizes[node] >= 4 * tree.sizes[top]) ?? tree.root;
    const tools = h(
      "p.tools",
      top !== tree.root && [
        link({ view: "tree", node: wider, from }, "Zoom out"),
        link({ view: "tree", from }, "Whole tree"),
      ],
      from && link({ word: from }, "Back to ", spelt(from)),
    );
    const about = `Unfold a group with +, fold it at its dot, or zoom into it.${top >= tree.real ? " Dotted lines join separate trees." : ""}`;
    page.append(
      heading("Dendrogram"),
      card(`${whole(tree.sizes[top])} words`, about, [tools, dendrogram(top, 40, vocabulary.ids.get(from))], {
        wide: true,
      }),
    );
  },
};
