// The browser for collocations and terms.
"use strict";

const MEASURES = {
  termhood: "Termhood",
  count: "Count",
  pmi: "PMI",
  npmi: "Normalised PMI",
  t: "t score",
  chi2: "Chi squared",
  llr: "Likelihood ratio",
  log_dice: "logDice",
};

const groupName = (group, excluded) => `${group || "no group"}, ${excluded ? "excluded" : "kept"}`;

/** `of` is the word whose phrases they are. */
function phraseTable(rows, measure, { first, isBrief, of } = {}) {
  const groups = new Map(semrel.core.groups),
    triage = (row) => (row.group === null ? "" : groupName(row.group, groups.get(row.group)));
  const columns = [
    column("Phrase", "phrase", (row) => wordLink(row.phrase)),
    column("Count", "count", (row) => linesLink(row.count, { query: row.phrase, of })),
    measure !== "count" && column(MEASURES[measure], measure),
    ...(isBrief
      ? []
      : [
          column("Documents", "documents"),
          column("Words", "size"),
          ["Name", (row) => (row.name ? "yes" : "")],
          ["Triage", triage, (row) => h("small", triage(row))],
        ]),
  ];
  return table("collocations", columns.filter(Boolean), rows, { first });
}

semrel.views.collocations = {
  label: "Collocations",

  draw(page, parameters) {
    const { core } = semrel,
      { holding, size, names, group, n, measure: asked } = Object.fromEntries(parameters);
    const measure = core.measures.includes(asked) ? asked : core.measures[0];
    page.append(
      heading("Collocations and terms"),
      choices({ view: "collocations" }, [
        field("With the word", "holding", holding),
        field(
          "Ordered by",
          "measure",
          measure,
          core.measures.map((own) => [own, MEASURES[own]]),
        ),
        field("Length", "size", size, [
          ["", "any"],
          ...d3.range(2, core.longest + 1).map((own) => [own, `${own} words`]),
        ]),
        field("Names", "names", names, [
          ["", "names and others"],
          [true, "only names"],
          [false, "no names"],
        ]),
        field("Triage group", "group", group, [["", "any"], ...core.groups.map((own) => [own[0], groupName(...own)])]),
        semrel.isServed && field("How many", "n", n, [[100], [1000], [5000]]),
      ]),
      card(
        "The best",
        "Termhood favours whole terms that are both frequent and tightly bound. Only phrases of two words have a triage group.",
        async () => {
          const rows = await semrel.ask("collocations", {
            word: holding?.trim(),
            measure,
            size,
            names,
            group,
            n: semrel.isServed ? n : undefined,
          });
          const held = !semrel.isServed && (await semrel.ask("contents")).sample;
          return [
            phraseTable(rows, measure, { of: holding }),
            held &&
              note(
                `This folder holds the best ${held.pool} of each choice, and each word's best ${held.phrases} by termhood.`,
              ),
          ];
        },
        { wide: true },
      ),
    );
  },
};
