// Parts of the corpus by their metadata: the keywords of one, and a word's rate in each.
"use strict";

function trendCard(query, by) {
  return card(
    ["Trend of ", spelt(query), ` by ${by}`],
    "For each million words.",
    async (body) => {
      const rows = (await semrel.ask("trend", { query, by })).map(([value, count, words]) => ({
        value,
        count,
        words,
        rate: (count * 1e6) / words,
      }));
      const columns = [
        [by, (row) => row.value ?? "(none)"],
        column("Count", "count", (row) =>
          row.value === null || !row.count
            ? figure(row.count)
            : linesLink(row.count, { query, where: `${by}=${row.value}` }),
        ),
        column("Per million", "rate"),
        column("Words", "words"),
      ];
      const drawn =
        rows.length <= 100 &&
        bars(
          body,
          "trend",
          rows.map((row) => [row.value ?? "(none)", row.rate, d3.format(",.1f")(row.rate)]),
        );
      return [drawn, table("trend", columns, rows, { first: 5, dir: "ltr" })];
    },
    { id: "trend" },
  );
}

function keywordTable(kind, rows, where) {
  const columns = [
    column(kind === "words" ? "Word" : "Term", "word", (row) => wordLink(row.word)),
    column("Count", "count", (row) => linesLink(row.count, { query: row.word, where })),
    column("Elsewhere", "reference_count"),
    column("Score", "score"),
    column("Documents", "documents"),
  ];
  return table(`key ${kind}`, columns, rows, { first: 20 });
}

semrel.views.keywords = {
  label: "Keywords",
  isOffered: () => semrel.core.facets.length > 0 || Boolean(semrel.isServed && semrel.core.sketchSource),

  async draw(page, parameters) {
    const { facets } = semrel.core,
      { query, where, by = facets[0]?.field ?? "file", part } = Object.fromEntries(parameters);
    const held = semrel.isServed ? null : (await semrel.ask("contents")).parts;
    const parts = facets
      .flatMap((own) => own.values.map((value) => [own.field, value]))
      .filter(([name, value]) => !held || held.some((own) => own[0] === name && own[1] === value));
    const chosen = parts.find((own) => own.join("=") === part) ?? parts[0],
      condition = where || chosen?.join("=");
    const found = () =>
      semrel.ask("keywords", where ? { where: conditionsIn(where) } : { field: chosen[0], value: chosen[1] });
    fill(
      page,
      [
        heading("Keywords and trends"),
        choices({ view: "keywords" }, [
          parts.length > 0 &&
            field(
              "Keywords of",
              "part",
              chosen.join("="),
              parts.map((own) => [own.join("="), own.join(": ")]),
            ),
          semrel.isServed &&
            field(parts.length ? "Or of the documents" : "Keywords of the documents", "where", where, null, {
              placeholder: "genre=news; year>=2000",
            }),
          field("Trend of", "query", query),
          semrel.isServed
            ? field("By the field", "by", by)
            : field(
                "By",
                "by",
                by,
                facets.map((own) => [own.field]),
              ),
        ]),
        query && by && trendCard(query, by),
        condition &&
          ["words", "terms"].map((kind) =>
            card(
              `Key ${kind}`,
              `Typical of ${condition}, against the rest of the corpus.`,
              async () => keywordTable(kind, (await found())[kind], condition),
              { id: `key-${kind}` },
            ),
          ),
      ]
        .flat()
        .filter(Boolean),
    );
  },
};
