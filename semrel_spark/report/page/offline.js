// The answers of an offline folder: those of report/questions.py, looked up in what report/offline.py wrote.
"use strict";

semrel.isServed = false;

(() => {
  const SERVE = "“semrel serve” shows it from the whole result.";
  const arrivals = new Map();
  semrel.receive = (name, content) => arrivals.get(name)(content);

  const load = remembering(async (name) => {
    const script = Object.assign(document.createElement("script"), { src: `data/${name}.js` });
    const content = await new Promise((resolve, reject) => {
      arrivals.set(name, resolve);
      script.onload = script.onerror = () =>
        reject(new Error(`data/${name}.js is missing or damaged. Copy the whole report folder.`));
      document.head.append(script);
    }).finally(() => script.remove());
    const bytes = Uint8Array.fromBase64?.(content) ?? Uint8Array.from(atob(content), (c) => c.charCodeAt(0));
    const inflated = new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
    return name.startsWith("lists-") ? new Uint8Array(await inflated.arrayBuffer()) : inflated.json();
  });

  async function held(word) {
    const id = semrel.vocabulary.ids.get(word),
      { wordsInPiece } = await load("contents");
    return id === undefined ? {} : (await load(`words-${Math.floor(id / wordsInPiece)}`))[id % wordsInPiece];
  }

  const beyond = (limit) =>
    new NoAnswer(`This folder holds this only for the ${whole(limit)} commonest words. ${SERVE}`);

  async function part(word, name) {
    const [own, { limit }] = await Promise.all([held(word), load("contents")]);
    if (own[name]) return own[name];
    throw semrel.vocabulary.ids.get(word) >= limit
      ? beyond(limit)
      : new NoAnswer(`This folder was written without searching the text. ${SERVE}`);
  }

  async function fold(text) {
    const { folding } = await load("finding");
    return [...text.normalize("NFC")]
      .map((c) => folding[c] ?? c)
      .join("")
      .toLowerCase();
  }

  /** One word's terms, best first; those of its other spellings; and why the first would have no entry. */
  async function spelling(word) {
    const key = await fold(word),
      { spellingPieces } = await load("contents");
    const piece = await load(`spellings-${d3.sum(new TextEncoder().encode(key)) % spellingPieces}`);
    const row = piece.keys.indexOf(key),
      ways = piece.several.find(([own]) => own === key)?.[1];
    if (row < 0) return undefined;
    if (!ways) return { terms: [piece.terms[row]], all: [], reason: piece.texts[piece.reasons[row]] };
    const [, terms, reason] = ways.find(([own]) => own === word) ?? ways.find(([own]) => own === key) ?? ways[0];
    return { terms, reason, all: ways.flatMap((way) => way[1]) };
  }

  async function find({ word }) {
    const { starts, terms, isWhole } = await load("finding");
    const words = word.normalize("NFC").trim().split(/\s+/),
      found = await Promise.all(words.map(spelling));
    const entriesOf = (choices) =>
      d3
        .range(starts.length - 1)
        .filter(
          (id) =>
            starts[id + 1] - starts[id] === choices.length &&
            choices.every((own, i) => own.includes(terms[starts[id] + i])),
        )
        .sort((a, b) => choices[0].indexOf(terms[starts[a]]) - choices[0].indexOf(terms[starts[b]]));
    const lacking = words.find((_, i) => !found[i]);
    const every = lacking === undefined ? entriesOf(found.map((own) => [...own.terms, ...own.all])) : [];
    const entry =
      semrel.vocabulary.ids.get(word) ??
      (found.length === 1 && found[0] ? entriesOf([found[0].terms]) : every)[0] ??
      null;
    const reason =
      lacking !== undefined
        ? `“${lacking}” does not occur in the corpus${isWhole ? "" : ", or only very rarely"}.`
        : words.length === 1
          ? `“${word}” ${found[0].reason}`
          : `“${word}” is not merged into one entry.`;
    return { entry, others: every.filter((id) => id !== entry), reason };
  }

  /** The collocations that are held: all those of the pool, or those with a word or a phrase in them. */
  async function phrases(word, of = word) {
    const { phraseFields } = await load("contents"),
      pool = await load("pool");
    const named = ([line, ...values]) => ({
      line,
      ...Object.fromEntries(values.map((value, i) => [phraseFields[i], value])),
    });
    if (!word) return pool.map(named);
    const has =
      (text) =>
      ([, phrase]) =>
        ` ${phrase.toLowerCase()} `.includes(` ${text.toLowerCase()} `);
    const lists = await Promise.all(
      [...new Set([word, of, ...word.split(/\s+/)])].map(async (typed) => {
        const entry = semrel.vocabulary.words[(await find({ word: typed })).entry];
        return ((await held(entry)).phrases ?? []).filter((row) => typed === word || has(word)(row));
      }),
    );
    return [...new Map([...lists.flat(), ...pool.filter(has(word))].map((row) => [row[1], named(row)])).values()];
  }

  async function collocations({ word, measure = "termhood", size, names, group, n = 100 }) {
    const wanted = Object.entries({ size, name: names, group }).filter(([, value]) => (value ?? "") !== "");
    return (await phrases(word))
      .filter((row) => measure in row && wanted.every(([name, value]) => `${row[name]}` === `${value}`))
      .sort((a, b) => b[measure] - a[measure] || b.count - a.count || d3.ascending(a.phrase, b.phrase))
      .slice(0, n);
  }

  /** How many lines there are, if that is known, and those that are held. */
  async function sampleOf({ query, of, where, near, alone, relation, collocate, word_class: wordClass, sense, form }) {
    const word = semrel.vocabulary.words[(await find({ word: query })).entry],
      own = await held(word);
    if (where?.length) {
      const [by, value] = where.join().split(/=(.*)/s),
        points = await answers.trend({ query, by }).catch(() => []);
      return [points.find((row) => row[0] === value)?.[1], []];
    }
    if (word === undefined) {
      const pattern = (await held(of)).patterns?.find((row) => row[1] === query);
      const phrase = pattern
        ? undefined
        : (await phrases(query, of)).find((row) => row.phrase.toLowerCase() === query.toLowerCase());
      return pattern ? [pattern[2], [pattern[3]]] : [phrase?.count ?? null, [phrase?.line]];
    }
    if (near)
      return [
        await ContextList.of(word).then(
          (list) => list.rows().find((row) => row.pattern === near)?.count,
          () => null,
        ),
        [],
      ];
    if (alone) return [own.entry.alone, []];
    if (sense) return [null, own.senses?.[sense - 1]?.[3] ?? []];
    if (form) return [new Map(own.entry.forms).get(form), [new Map(own.formLines).get(form)]];
    if (!relation) return [d3.sum(own.entry.forms, (row) => row[1]), own.lines ?? own.examples ?? []];
    const rows = (new Map(own.sketch).get(wordClass ?? null) ?? []).filter(
      (row) => row[0] === relation && (!collocate || row[2] === collocate),
    );
    return [rows[0]?.[collocate ? 3 : 1], rows.map((row) => row[5])];
  }

  const answers = {
    ...Object.fromEntries(
      ["core", "overview", "triage", "candidates", "contents"].map((name) => [name, () => load(name)]),
    ),
    find,
    collocations,
    entry: ({ word }) => part(word, "entry"),
    sketch: ({ word }) => part(word, "sketch"),
    examples: async ({ word }) => (await held(word)).examples ?? [],

    async contexts({ word }) {
      const id = semrel.vocabulary.ids.get(word),
        { wordsInPiece, limit } = await load("contents");
      const index = id % wordsInPiece,
        first = id - index;
      if (id >= limit) throw beyond(limit);
      return [await load(`lists-${first / wordsInPiece}`), Math.min(wordsInPiece, limit - first), index];
    },

    async senses({ word }) {
      const [{ senses }, { withSenses }] = await Promise.all([held(word), load("contents")]);
      if (senses) return senses;
      throw new NoAnswer(
        `This folder holds the senses of the ${whole(withSenses)} commonest words. “semrel serve” works out those of any.`,
      );
    },

    async patterns({ a, b }) {
      const orders = await Promise.all(
        [
          [a, b],
          [b, a],
        ].map(async ([first, second]) =>
          (await part(first, "patterns"))
            .filter((row) => row[0] === semrel.vocabulary.ids.get(second))
            .map(([, pattern, count, line]) => [pattern, count, line?.split("\t", 3).join("") ?? "", first]),
        ),
      );
      if (!orders.flat().length)
        throw new NoAnswer(
          `This folder holds none for this pair: only pairs that have a kind are searched. “semrel serve” searches any.`,
        );
      return orders.flat().sort((x, y) => y[1] - x[1] || x[0].length - y[0].length);
    },

    async lines(parameters) {
      const [total, lines] = await sampleOf(parameters);
      return { total: total ?? null, lines: [...new Set(lines.filter(Boolean))] };
    },

    async keywords({ field, value }) {
      const number = (await load("contents")).parts.findIndex((own) => own[0] === field && own[1] === value);
      if (number < 0) throw new NoAnswer(`This folder holds the keywords of the largest parts only. ${SERVE}`);
      return load(`keywords-${number}`);
    },

    async trend({ query, by }) {
      const number = semrel.core.facets.findIndex((facet) => facet.field === by),
        { entry } = await find({ word: query });
      if (number < 0 || entry === null)
        throw new NoAnswer(`This folder holds trends only for entries, and by the fields offered. ${SERVE}`);
      const counts = (await part(semrel.vocabulary.words[entry], "trends"))[number];
      return (await load("contents")).periods[number]
        .map(([value, words], i) => [value, counts[i], words])
        .filter((row) => row[2]);
    },
  };
  semrel.ask = (question, parameters = {}) => answers[question](parameters);
})();
