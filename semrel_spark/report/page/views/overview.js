// The corpus and the run: what was counted, what was left out and why, and with which settings.
"use strict";

semrel.views.overview = {
  label: "Overview",

  async draw(page) {
    const { core, tree } = semrel,
      overview = await semrel.ask("overview"),
      plain = { dir: "ltr" };
    const files = Object.entries(overview.formats).map(
      ([format, count]) => `${whole(count)} ${format} file${count === 1 ? "" : "s"}`,
    );
    const source = files.length ? `${files.join(", ")}, ${d3.format(".3~s")(overview.bytes)}B` : "From a DataFrame";
    const about = `${source}. Language ${core.language}, preset ${overview.preset}, built ${overview.finished.slice(0, 10)}.`;
    const stages = overview.stages.map((own) => [
      own.stage,
      own.seconds,
      `${own.seconds.toFixed(1)} s${own.reused ? ", reused" : ""}`,
    ]);
    const settings = overview.settings.map(([name, value]) => [
      name,
      typeof value === "string" ? value : JSON.stringify(value),
    ]);
    const least = Object.fromEntries(overview.settings)["vocabulary.min_count"];
    const frequencies = [
      column("Word", "word", (row) => wordLink(row.word)),
      column("Count", "count", (row) => linesLink(row.count, { query: row.word })),
      column("Per million", "per_million"),
      column("Documents", "documents"),
    ];
    fill(page, [
      heading(spelt(overview.corpus), note(about)),
      !semrel.isServed && filled(h("div.wide"), async () => this.sample(await semrel.ask("contents"))),
      card(
        "What was counted",
        null,
        table("statistics", [column("Figure", "name"), column("Number", "value")], overview.statistics, plain),
      ),
      tree && card("The vocabulary", "Its largest groups, by their most central words.", dendrogram(tree.root, 10)),
      card(
        "What was left out",
        tree &&
          `Stop words, and words seen fewer than ${Math.ceil(least)} times, are counted but are no entries. Search for a word to see its reason.`,
        [
          table(
            "left out",
            [column("What", "name"), column("Number", "value"), column("Why", "why")],
            overview.leftOut,
            plain,
          ),
          overview.examplesLeftOut.length > 0 &&
            table(
              "examples of what was left out",
              [column("Example of", 0), column("Where", 1), column("Text, original or reason", 2)],
              overview.examplesLeftOut,
              { ...plain, first: 3 },
            ),
        ],
        { wide: true, id: "left-out" },
      ),
      card("Commonest words", null, table("frequencies", frequencies, overview.frequencies, { first: 12 })),
      card("Collocations", null, async () =>
        phraseTable(await semrel.ask("collocations", {}), "termhood", { first: 12, isBrief: true }),
      ),
      overview.distances &&
        card("Pairs against distance", "Every word with each of its stored neighbours.", (body) =>
          histogram(body, "pairs against distance", "distance", overview.distances),
        ),
      card("Stage times", null, (body) => bars(body, "stage times", stages)),
      card(
        "Settings",
        "With every threshold as the run chose it.",
        table("settings", [column("Setting", 0), column("Value", 1)], settings, { ...plain, first: 12 }),
      ),
    ]);
  },

  /** What an offline folder holds of the text. */
  sample({ hasText, sample }) {
    if (!semrel.core.quotes) return note("This result quotes nothing.");
    const lines = hasText
      ? `${sample.lines} for each word, and one for each form, collocation and row of a sketch`
      : "the few that the build drew for each word";
    return note(
      `Counts are those of the whole corpus. This folder holds a sample of the lines: ${lines}.`,
      semrel.core.sketchSource && " “semrel serve” has all of them.",
    );
  },
};
