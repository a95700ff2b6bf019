// The evidence for two words: their kind of relation, its sentences, what they share and what sets them apart.
"use strict";

function kindOf(a, b, entry) {
  const [, kind, confidence] = entry.kinds.find(([other]) => other === b) ?? [];
  if (!kind) return semrel.core.hasKinds && "No kind of relation is likely.";
  const which = { broader: [" (", spelt(b), " is the broader)"], narrower: [" (", spelt(a), " is the broader)"] }[kind];
  return ["Kind: ", h("strong", which ? "broader" : kind), which, `, with confidence ${figure(confidence)}.`];
}

function distanceOf(a, b, entry, byContexts) {
  const weighed = entry.kinds.find(([other]) => other === b)?.[3] ?? null;
  if (weighed === null)
    return byContexts !== null && ["Distance ", h("strong", figure(a === b ? 0 : byContexts)), ". "];
  return [
    "Distance ",
    h("strong", figure(weighed)),
    byContexts !== null && ` (${figure(byContexts)} by contexts alone)`,
    ". ",
  ];
}

function sharedTable(a, b, shared) {
  // Where a word is its own context, the two occur beside each other: the other list has that count.
  const count = (word, own, otherWord, other) => [
    word,
    (row) => row[own].count || row[other].count,
    (row) =>
      linesLink(row[own].count || row[other].count, { query: row[own].count ? word : otherWord, near: row.a.pattern }),
  ];
  const columns = [
    ["Context", (row) => row.a.pattern, (row) => h("span", { dir: semrel.direction }, row.a.pattern)],
    count(a, "a", b, "b"),
    count(b, "b", a, "a"),
    column(semrel.core.cosine ? "Share" : "Rank difference", "part"),
  ];
  return table("shared contexts", columns, shared, { first: 12 });
}

function contrastTable(a, b, { wordClass, rows }) {
  const count = (word, name) =>
    column(word, name, (row) =>
      row[name]
        ? linesLink(row[name], { query: word, relation: row.relation, collocate: row.word, word_class: wordClass })
        : "0",
    );
  const columns = [
    column("Relation", "relation"),
    column("Collocate", "word", (row) => wordLink(row.word)),
    ["Typical of", (row) => ({ a, b })[row.side] ?? "both"],
    count(a, "count_a"),
    count(b, "count_b"),
  ];
  return table("sketches side by side", columns, rows, { first: 30 });
}

semrel.views.compare = {
  label: "Compare",
  isOffered: () => Boolean(semrel.tree),

  async draw(page, parameters) {
    page.append(heading("Compare two words"));
    const pair = await twoWords(page, "compare", parameters, "Compare");
    if (!pair) return;
    const [a, b] = pair,
      { quotes, sketchSource } = semrel.core;
    const lists = () => Promise.all(pair.map(ContextList.of));
    const patterns = [
      column("Pattern", 0),
      column("Count", 1, (row) => linesLink(row[1], { query: row[0], of: row[3] })),
      ...(quotes ? [column("Sentence", 2)] : []),
    ];
    page.append(
      ...[
        card(
          [wordLink(a), " and ", wordLink(b)],
          null,
          async () => {
            const [entry, distance] = await Promise.all([
              semrel.ask("entry", { word: a }),
              lists().then(
                ([first, second]) => first.compare(second).distance,
                () => null,
              ),
            ]);
            return h(
              "p",
              distanceOf(a, b, entry, distance),
              kindOf(a, b, entry),
              " ",
              link({ view: "path", a, b }, "Their path through the tree"),
            );
          },
          { wide: true, id: "verdict" },
        ),
        card(
          "Shared contexts",
          "Those that add most to their likeness, with each word's count. _ is the word, and & a conjunction or a comma.",
          async () => {
            const [first, second] = await lists();
            return sharedTable(a, b, first.compare(second).shared);
          },
          { id: "shared", wide: !sketchSource },
        ),
        sketchSource &&
          card(
            "Together in the text",
            null,
            async () => table("patterns", patterns, await semrel.ask("patterns", { a, b })),
            { id: "patterns" },
          ),
        pair.map((word, i) =>
          card(
            ["Only ", spelt(word)],
            "Its best contexts that the other's list lacks.",
            async () => {
              const both = await lists();
              return contextTable(`only ${word}`, word, both[i].apartFrom(both[1 - i]), 10);
            },
            { id: `only-${"ab"[i]}` },
          ),
        ),
        quotes &&
          pair.map((word) =>
            card(["Examples of ", spelt(word)], null, async () =>
              (await semrel.ask("examples", { word })).map(quotation),
            ),
          ),
        semrel.isServed &&
          sketchSource &&
          card(
            "Sketches side by side",
            SKETCH_LEGEND[sketchSource],
            async () => contrastTable(a, b, await semrel.ask("contrast", { a, b })),
            { wide: true },
          ),
      ]
        .flat()
        .filter(Boolean),
    );
  },
};
