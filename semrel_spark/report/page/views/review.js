// Reviewing candidates for a synonym file. The browser keeps the verdicts until they are saved as the two
// files that `semrel export --accept --reject` reads.
"use strict";

/** The lines of the two files. Those that were loaded stay as they were written. */
class Verdicts {
  #key = `semrel review ${semrel.core.name} ${semrel.core.language}`;
  files = { accept: new Set(), reject: new Set() };
  isKept = true;
  #given = [];

  constructor() {
    this.#change(() => {});
  }

  /** On what the browser has kept by now, since another tab may have added to it. */
  #change(action) {
    const storing = (step) => {
      try {
        step();
      } catch {
        this.isKept = false;
      }
    }; // a browser may forbid storage
    if (this.isKept)
      storing(() =>
        Object.entries(JSON.parse(localStorage.getItem(this.#key)) ?? {}).forEach(([name, lines]) => {
          this.files[name] = new Set(lines);
        }),
      );
    action();
    storing(() =>
      localStorage.setItem(
        this.#key,
        JSON.stringify({ accept: [...this.files.accept], reject: [...this.files.reject] }),
      ),
    );
  }

  static #rules({ terms: [a, b] }) {
    return [`${a}, ${b}`, `${b}, ${a}`, `${a} => ${b}`, `${b} => ${a}`];
  }

  of(row) {
    const rules = Verdicts.#rules(row),
      accepted = rules.find((rule) => this.files.accept.has(rule));
    if (accepted) return rules.indexOf(accepted) < 2 ? "accepted" : `accepted: ${accepted}`;
    return rules.some((rule) => this.files.reject.has(rule)) ? "rejected" : "";
  }

  #put(row, lines) {
    this.#change(() => {
      for (const own of Object.values(this.files)) Verdicts.#rules(row).forEach((rule) => own.delete(rule));
      for (const [file, rule] of lines) this.files[file].add(rule);
    });
  }

  /** `way` is 0 for both ways, 2 from a to b, and 3 from b to a. */
  give(row, file, way = 0) {
    this.#given.push([
      row,
      Object.entries(this.files).flatMap(([name, own]) =>
        Verdicts.#rules(row)
          .filter((rule) => own.has(rule))
          .map((rule) => [name, rule]),
      ),
    ]);
    this.#put(row, [[file, Verdicts.#rules(row)[way]]]);
  }

  /** Takes back the last verdict, and returns its row. */
  undo() {
    const [row, before] = this.#given.pop() ?? [];
    if (row) this.#put(row, before);
    return row;
  }

  /** An earlier file gives way where one of these rows has been judged since. */
  load(file, text, rows) {
    this.#change(() => {
      const judged = new Set(rows.filter((row) => this.of(row)).flatMap(Verdicts.#rules));
      text
        .split(/\r\n?|\n/)
        .map((line) => line.trim())
        .filter((line) => line && !judged.has(line))
        .forEach((line) => this.files[file].add(line));
    });
  }

  count(file) {
    return this.files[file]
      .values()
      .filter((line) => line[0] !== "#")
      .toArray().length;
  }

  save(file) {
    this.#change(() => save(`${file}.txt`, "text/plain", [...this.files[file]].map((line) => `${line}\n`).join("")));
  }
}

function reviewDesk(rows) {
  const verdicts = new Verdicts(),
    current = h("div", { id: "candidate", "aria-live": "polite" }),
    list = h("div");
  let at = Number(address.parameters().get("row") ?? rows.findIndex((row) => !verdicts.of(row))) || 0;
  const isPair = (row) => semrel.vocabulary.ids.has(row.b);
  const count = (side) =>
    column(
      `Count of ${side}`,
      `count_${side}`,
      (row) => row[`count_${side}`] && linesLink(row[`count_${side}`], { query: row[side], alone: true }),
    );
  const columns = [
    column("a", "a", (row) =>
      button(row.a, () => move(rows.indexOf(row)), { class: "pick", "aria-current": row === rows[at] && "true" }),
    ),
    column("b", "b"),
    ["Verdict", (row) => verdicts.of(row)],
    column("Kind", "kind"),
    column("Confidence", "confidence"),
    count("a"),
    count("b"),
  ];

  function move(to) {
    at = Math.max(Math.min(Math.trunc(to), rows.length - 1), 0);
    const row = rows[at],
      first = Math.max(at - 2, 0);
    if (list.contains(document.activeElement)) main.focus({ preventScroll: true });
    if (list.isConnected) address.note("row", `${at}`);
    fill(current, [
      h("p.pair", { dir: semrel.direction }, wordLink(row.a), " – ", wordLink(row.b)),
      h(
        "p",
        `${whole(at + 1)} of ${whole(rows.length)}. `,
        row.kind && `${row.kind}, with confidence ${figure(row.confidence)}. `,
        h("strong", verdicts.of(row)),
        " ",
        isPair(row) && compareLink(row.a, row.b, "Evidence"),
      ),
      h("blockquote", corpusText(), row.example),
    ]);
    fill(list, [
      table("candidates", columns, rows.slice(first, first + 10), { saves: false }),
      note(
        `${whole(verdicts.count("accept"))} accepted and ${whole(verdicts.count("reject"))} rejected. ${verdicts.isKept ? "This browser keeps them" : "This browser does not keep them: save before you leave"}.`,
      ),
    ]);
  }

  const judge = (file, way) => () => {
    verdicts.give(rows[at], file, way);
    move(at + 1);
  };
  const actions = [
    ["a", "Accept", judge("accept")],
    ["r", "Reject", judge("reject")],
    [">", "Only first to second", judge("accept", 2)],
    ["<", "Only second to first", judge("accept", 3)],
    ["u", "Undo", () => move(rows.indexOf(verdicts.undo() ?? rows[at]))],
    ["k", "Previous", () => move(at - 1)],
    ["j", "Next", () => move(at + 1)],
    ["s", "Save accept.txt", () => verdicts.save("accept")],
    ["d", "Save reject.txt", () => verdicts.save("reject")],
  ];
  const loader = (file) =>
    h(
      "label",
      `Add an earlier ${file} file`,
      h("input", {
        type: "file",
        name: file,
        onchange: ({ target }) =>
          target.files[0] &&
          Object.assign(new FileReader(), {
            onload() {
              verdicts.load(file, this.result, rows);
              move(at);
            },
          }).readAsText(target.files[0]),
      }),
    );
  const listening = new AbortController();
  document.addEventListener(
    "keydown",
    (event) => {
      if (!list.isConnected) return listening.abort();
      const key = { ArrowRight: "j", ArrowLeft: "k" }[event.key] ?? event.key.toLowerCase(),
        action = actions.find(([own]) => own === key);
      if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("#query")) return undefined;
      event.preventDefault();
      return action[2]();
    },
    { signal: listening.signal },
  );
  move(at);
  return [
    current,
    h(
      "p.actions",
      actions.map(([key, text, action]) =>
        button([h("kbd", { "aria-hidden": "true" }, key), " ", text], action, { "aria-keyshortcuts": key }),
      ),
    ),
    list,
    h("p.tools", csvButton("candidates", [...columns, column("Example", "example")], rows)),
    h("div.choices", loader("accept"), loader("reject")),
    note("Then: ", h("code", "semrel export DIR synonyms synonyms.txt --accept accept.txt --reject reject.txt")),
  ];
}

semrel.views.review = {
  label: "Synonyms",
  isOffered: () => Boolean(semrel.tree),

  draw(page) {
    page.append(
      heading("Review synonyms"),
      card(
        "Candidates",
        null,
        async () => {
          const { total, rows } = await semrel.ask("candidates");
          if (!rows.length) return note("None.");
          return [
            reviewDesk(rows),
            total > rows.length &&
              note(`These are the first of ${whole(total)}. “semrel export DIR review FILE” writes all of them.`),
          ];
        },
        { wide: true },
      ),
    );
  },
};
