// Everything about one word or phrase.
"use strict";

const KINDS = {
  synonym: "Synonyms",
  variant: "Variants",
  abbreviation: "Short or long forms",
  opposite: "Opposites",
  broader: "Broader",
  narrower: "Narrower",
  sister: "Sisters",
};

const numbersIn = (joined) => (joined ? joined.split(",").map(Number) : []);

function neighbourCards(word, entry) {
  const { words, kindsFrom, hasKinds } = semrel.core,
    distances = numbersIn(entry.distances);
  const kinds = new Map(
    entry.kinds.filter((row) => row[2] >= kindsFrom).map(([other, kind, confidence]) => [other, { kind, confidence }]),
  );
  const rows = numbersIn(entry.neighbours).map((id, i) => ({
    word: words[id],
    distance: distances[i],
    ...kinds.get(words[id]),
  }));
  const columns = [
    column("Word", "word", (row) => wordLink(row.word)),
    column("Distance", "distance", (row) => compareLink(word, row.word, figure(row.distance))),
    ...(hasKinds ? [column("Kind", "kind")] : []),
  ];
  const evidence = (other, confidence) =>
    semrel.vocabulary.ids.has(other) ? compareLink(word, other, confidence.toFixed(2)) : confidence.toFixed(2);
  const byKind = d3.group(kinds, ([, own]) => own.kind);
  const groups = Object.entries(KINDS)
    .filter(([kind]) => byKind.has(kind))
    .map(([kind, title]) => [
      h("dt", title),
      h(
        "dd",
        { dir: semrel.direction },
        separated(
          byKind
            .get(kind)
            .map(([other, own]) => h("span", wordLink(other), " ", h("small", evidence(other, own.confidence)))),
        ),
      ),
    ]);
  const saved = [column("Word", 0), ["Kind", (row) => row[1].kind], ["Confidence", (row) => row[1].confidence]];
  return [
    card(
      "Neighbours",
      "Nearest first. A distance leads to its evidence.",
      table("neighbours", columns, rows, { first: 12 }),
      { id: "neighbours" },
    ),
    hasKinds &&
      card(
        "Neighbours by kind",
        "Estimated from the corpus. A confidence leads to its evidence.",
        groups.length
          ? [h("dl", groups), h("p.tools", csvButton("kinds", saved, [...kinds]))]
          : note("No kind is likely for any neighbour."),
        { id: "kinds" },
      ),
  ];
}

/** Rows are [relation, its count, collocate, count, score, a line, the commonest form]. */
function sketchOf(word, wordClass, rows) {
  const lines = (row, collocate) => ({ query: word, relation: row[0], collocate, word_class: wordClass });
  const columns = [
    column("Collocate", 2, (row) => h("span", { title: row[6] }, wordLink(row[2]))),
    column("Count", 3, (row) => linesLink(row[3], lines(row, row[2]))),
    column("logDice", 4, (row) => row[4].toFixed(1)),
  ];
  const relations = d3
    .groups(rows, (row) => row[0])
    .slice(0, 12)
    .map(([relation, own]) =>
      h(
        "div.relation",
        h(
          "h3",
          { dir: semrel.direction },
          separated(
            relation.split(" ").map((part) => h("bdi", part)),
            " ",
          ),
          " ",
          h("small", linesLink(own[0][1], lines(own[0]))),
        ),
        table(relation, columns, own, { saves: false }),
      ),
    );
  return [
    wordClass && h("h3.class", `As ${wordClass}`),
    rows.length
      ? [
          h("div.relations", relations),
          h("p.tools", csvButton(`sketch ${wordClass ?? ""}`.trim(), [column("Relation", 0), ...columns], rows)),
        ]
      : note("Too few uses."),
  ];
}

const SKETCH_LEGEND = {
  dependencies: "By the corpus's dependencies. _of marks the word as the dependent.",
  "tag patterns": "By patterns of tags. _of marks the word as the dependent.",
  "position and function words":
    "The text has no tags, so these are patterns, not grammar: _ is the word, and X its collocate.",
};

function sensesOf(word, senses) {
  if (senses.length < 2) return note("One sense.");
  const columns = [
    column("Share", 0),
    ["Neighbours", (row) => row[1].join(", ")],
    ["Contexts", (row) => row[2].join(", ")],
  ];
  const shown = senses.map(([share, neighbours, contexts, lines = []], i) =>
    h(
      "div.sense",
      h(
        "h3",
        `Sense ${i + 1}, ${d3.format(".0%")(share)} `,
        semrel.core.quotes &&
          semrel.core.sketchSource &&
          h("small", link({ view: "lines", query: word, sense: i + 1 }, "lines")),
      ),
      h("dl", h("dt", "Like"), h("dd", wordList(neighbours)), h("dt", "Seen with"), h("dd", wordList(contexts))),
      lines.filter(Boolean).map(quotation),
    ),
  );
  return [shown, h("p.tools", csvButton("senses", columns, senses))];
}

function contextTable(name, word, rows, first) {
  const columns = [
    column("Context", "pattern", (row) =>
      row.pattern === row.context ? wordLink(row.context) : h("span", { dir: semrel.direction }, row.pattern),
    ),
    column("Count", "count", (row) => linesLink(row.count, { query: word, near: row.pattern })),
  ];
  return table(name, columns, rows, { first });
}

function treeAround(word) {
  const { tree } = semrel,
    id = semrel.vocabulary.ids.get(word),
    line = tree.ancestors(id).filter((node) => node < tree.real);
  const small = line.findLast((node) => tree.sizes[node] <= 14),
    top = small === id && line.length > 1 ? line[1] : small;
  const wider = line.find((node) => tree.sizes[node] > 3 * tree.sizes[top]) ?? tree.root;
  return [
    dendrogram(top, small === id ? 2 : 14, id),
    h("p.tools", link({ view: "tree", node: wider, from: word }, "Zoom out")),
  ];
}

const phrasesCard = (word, about) =>
  card(
    "Collocations",
    about,
    async () => [
      phraseTable(await semrel.ask("collocations", { word }), "termhood", { first: 10, isBrief: true, of: word }),
      h("p.tools", link({ view: "collocations", holding: word }, "Browse them")),
    ],
    { id: "phrases" },
  );

async function drawEntry(page, word, others) {
  const { core } = semrel,
    entry = await semrel.ask("entry", { word }),
    total = d3.sum(entry.forms, (row) => row[1]);
  const isPhrase = word.includes(" "),
    ask = (question) => semrel.ask(question, { word });
  const forms = [
    column("Form", 0),
    column("Count", 1, (row) => linesLink(row[1], { query: word, form: isPhrase ? null : row[0] })),
  ];
  const contexts = (title, about, id, test) =>
    card(
      title,
      about,
      async () => contextTable(title.toLowerCase(), word, (await ContextList.of(word)).rows().filter(test), 10),
      { id },
    );
  const uses = [
    column("Relation", "relation"),
    ["Collocates", (row) => row.collocates.join(", "), (row) => wordList(row.collocates)],
  ];
  fill(page, [
    heading(
      spelt(word),
      note(
        linesLink(total, { query: word }),
        " times",
        total > entry.alone && [
          ", ",
          linesLink(entry.alone, { query: word, alone: true }),
          " of them outside longer entries",
        ],
        ".",
      ),
      others.length > 0 && note("Spelt alike: ", wordList(others)),
      h("p.tools", link({ view: "compare", a: word }, "Compare"), link({ view: "path", a: word }, "Path")),
    ),
    neighbourCards(word, entry),
    card("Forms", null, table("forms", forms, entry.forms, { first: 8 }), { id: "forms" }),
    core.quotes && card("Examples", null, async () => (await ask("examples")).map(quotation), { id: "examples" }),
    card("Senses", null, async () => sensesOf(word, await ask("senses")), { wide: true, id: "senses" }),
    card(
      "Sketch",
      SKETCH_LEGEND[core.sketchSource],
      async () => {
        if (!core.sketchSource)
          throw new NoAnswer(
            "This result does not hold its text, which a sketch needs. Build it again with this release, and keep its tokens.",
          );
        return (await ask("sketch")).map((own) => sketchOf(word, ...own));
      },
      { wide: true, id: "sketch" },
    ),
    phrasesCard(word),
    card("In the dendrogram", null, treeAround(word)),
    contexts("In the window", "Its most characteristic contexts.", "window", (row) => row.slot === 0),
    contexts("Beside it", "_ is the word, and & a conjunction or a comma.", "beside", (row) => row.slot !== 0),
    entry.community &&
      card(
        "Topic community",
        `${whole(entry.community[0])} words, the most central first.`,
        wordList(entry.community[1].map((id) => core.words[id])),
        { id: "community" },
      ),
    core.facets.length > 0 && trendCard(word, core.facets[0].field),
    semrel.isServed &&
      core.sketchSource &&
      card("Senses by grammar", "Collocates that are alike.", async () =>
        table("senses by grammar", uses, await ask("uses")),
      ),
  ]);
}

semrel.views.word = {
  async draw(page, parameters) {
    const typed = parameters.get("word")?.trim();
    if (!typed)
      return page.append(
        heading("No word was given"),
        card("Search", null, note("Type a word or a phrase into the box above.")),
      );
    document.querySelector("#query").value = typed;
    const found = await semrel.vocabulary.find(typed);
    if (found.word !== undefined) return drawEntry(page, found.word, found.others);
    const query = tidied(typed);
    const lines =
      semrel.core.quotes &&
      semrel.core.sketchSource &&
      card("Lines", null, async () => {
        const { total, lines: own } = await semrel.ask("lines", { query, n: 5 });
        return [
          own.map(quotation),
          total === null
            ? note("This folder holds none.")
            : h("p.tools", h("span", linesLink(total, { query }), " in the corpus")),
        ];
      });
    return fill(page, [heading(spelt(typed)), missing(typed, found), phrasesCard(query, "Those that hold it."), lines]);
  },
};
