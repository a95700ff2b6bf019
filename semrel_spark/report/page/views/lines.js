// A concordance. Served, it is whole; a folder has a sample.
"use strict";

/** What narrows the lines of a query: the option of `semrel lines`, and how it is told. */
const NARROWINGS = {
  form: ["--form", "written"],
  near: ["--near", "with the context"],
  relation: ["--relation", "in the relation"],
  collocate: ["--collocate", "with"],
  word_class: ["--class", "as"],
  sense: ["--sense", "in sense"],
  alone: ["--alone", "outside longer entries"],
};

function commandFor(query, narrowed, where) {
  const quoted = (text) => (/^[\w.=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  const options = Object.entries(narrowed).map(([name, value]) =>
    name === "alone" ? "--alone" : `${NARROWINGS[name][0]}=${quoted(value)}`,
  );
  return [
    "semrel lines DIR",
    ...options,
    ...where.map((own) => `--where=${quoted(own)}`),
    "--all",
    ...(query[0] === "-" ? ["--"] : []),
    quoted(query),
  ].join(" ");
}

function concordance(lines) {
  const columns = [
    column("Before", 0, (row) => row[0]),
    column("Match", 1, (row) => h("mark", row[1])),
    column("After", 2, (row) => row[2]),
    ["Document", (row) => row.slice(3).join(" ")],
  ];
  return h(
    "div.concordance",
    { lang: corpusText().lang },
    table(
      "lines",
      columns,
      lines.map((line) => line.split("\t")),
    ),
  );
}

semrel.views.lines = {
  label: "Lines",
  isOffered: () => semrel.core.quotes,

  draw(page, parameters) {
    const given = Object.fromEntries(parameters),
      { query, sort, seed, of } = given,
      where = conditionsIn(given.where);
    const narrowed = Object.fromEntries(Object.entries(given).filter(([name]) => Object.hasOwn(NARROWINGS, name)));
    const n = Number(given.n) || 50,
      skip = Number(given.skip) || 0,
      isWhole = semrel.isServed && semrel.core.sketchSource;
    const told = Object.entries(narrowed).map(([name, value]) => [
      NARROWINGS[name][1],
      name !== "alone" && [" ", h("strong", spelt(value))],
    ]);
    // What narrows one word's lines would not suit another's.
    const form = choices(
      (own) => ({ view: "lines", ...(own.query === query && { ...narrowed, of }) }),
      [
        field(isWhole ? "Word, phrase or CQL" : "Word or phrase", "query", query, null, { required: true }),
        isWhole && [
          field("Documents", "where", given.where, null, { placeholder: "genre=news; year>=2000" }),
          field("Sorted", "sort", sort, [
            ["", "as in the text"],
            ["left", "by the left"],
            ["right", "by the right"],
            ["match", "by the match"],
          ]),
          field("Which", "seed", seed, [
            ["", "all"],
            [0, "a sample"],
            [1, "another sample"],
          ]),
          field("On a page", "n", n, [[50], [500], [5000]]),
        ],
      ],
    );
    page.append(heading("Lines"), form);
    if (!query) return;

    page.append(
      card(
        [
          spelt(query),
          told.length > 0 && " ",
          separated(told, " "),
          where.length > 0 && ` where ${where.join(" and ")}`,
        ],
        null,
        async () => {
          if (semrel.isServed && !isWhole)
            return (await semrel.ask("examples", { word: query }))
              .map(quotation)
              .concat(note("This result does not hold its text, only these examples."));
          const { total, lines } = await semrel.ask("lines", { query, n, skip, sort, seed, where, of, ...narrowed });
          const turn = (to, text) => link({ ...given, skip: to, at: null }, text);
          const counted = semrel.isServed
            ? [
                lines.length < total &&
                  (seed
                    ? `A sample of ${whole(lines.length)} of `
                    : lines.length
                      ? `${whole(skip + 1)} to ${whole(skip + lines.length)} of `
                      : "This page is past the last of "),
                h("strong", whole(total)),
                total === 1 ? " line." : " lines.",
              ]
            : [
                `This folder holds ${lines.length || "none"} of `,
                total === null ? "these" : ["the ", h("strong", whole(total))],
                " lines.",
                semrel.core.sketchSource && " “semrel serve” shows all of them.",
              ];
          return [
            h("p", { id: "total" }, counted),
            lines.length > 0
              ? concordance(lines)
              : !semrel.isServed &&
                (told.length > 0 || where.length > 0) &&
                h("p", link({ view: "lines", query }, "Other lines of ", spelt(query))),
            semrel.isServed &&
              !seed &&
              h(
                "p.tools",
                skip > 0 && turn(Math.max(skip - n, 0), "Previous"),
                skip + n < total && turn(skip + n, "Next"),
              ),
            semrel.core.sketchSource && note("On the command line: ", h("code", commandFor(query, narrowed, where))),
          ];
        },
        { wide: true },
      ),
    );
  },
};
