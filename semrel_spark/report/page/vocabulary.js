// Finding entries from what someone types.
"use strict";

/** As typed on a keyboard that lacks the language's letters. */
function unaccented(text) {
  return /^[ -~]*$/.test(text) ? text.toLowerCase() : text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
}

/** Without the quotes and marks around it, unless it is nothing else, and with single spaces. */
const tidied = (typed) => typed.replace(/[_\s]+/g, " ").replace(/^[\p{P} ]+|[\p{P} ]+$/gu, "") || typed.trim();

/** The edits between two words, a swap of neighbours being one. Any number above `most` stands for "too many". */
function edits(a, b, most) {
  if (Math.abs(a.length - b.length) > most) return most + 1;
  let before = [],
    last = d3.range(b.length + 1);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] !== b[j - 1]));
      if (a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], before[j - 2] + 1);
    }
    if (Math.min(...row) > most) return most + 1;
    [before, last] = [last, row];
  }
  return last[b.length];
}

class Vocabulary {
  #bare;

  constructor(words) {
    this.words = words;
    this.ids = new Map(words.map((word, id) => [word, id]));
  }

  get bare() {
    return (this.#bare ??= this.words.map(unaccented));
  }

  /** The commonest entries that begin like this. */
  completions(typed, count) {
    const start = unaccented(typed.trimStart());
    return this.words
      .values()
      .filter((_, id) => this.bare[id].startsWith(start))
      .take(count)
      .toArray();
  }

  /** Entries that are spelt nearly so, the nearest first and then the commonest. */
  near(typed, count) {
    const bare = unaccented(typed.trim()),
      most = bare.length > 5 ? 2 : 1;
    const found = this.bare.map((other, id) => [edits(bare, other, most), id]).filter(([distance]) => distance <= most);
    return found
      .sort((a, b) => a[0] - b[0])
      .slice(0, count)
      .map(([, id]) => this.words[id]);
  }

  /** `word` is the entry, if there is one, or else `reason` says why not. `others` are spelt alike. */
  async find(typed) {
    const spellings = [typed.trim(), tidied(typed)];
    const found = await Promise.all(
      [...new Set(spellings.filter(Boolean))].map((word) => semrel.ask("find", { word })),
    );
    const { entry, others, reason } = found.find((own) => own.entry !== null) ??
      found.at(-1) ?? { others: [], reason: "No word was given." };
    return { word: this.words[entry], others: others.map((id) => this.words[id]), reason };
  }
}
