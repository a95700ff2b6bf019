// A word's list of contexts, and two such lists side by side. No folder could hold every pair, so the page
// works this out; the tests hold it to query/comparison.py.
"use strict";

class ContextList {
  /** The list at `index`, of so many in these bytes: see `context_lists` in report/entries.py. */
  constructor(bytes, count = 1, index = 0) {
    let at = 0;
    function run(size, first = 0, end = size) {
      const width = bytes[at],
        start = at + 1;
      at = start + width * size;
      return d3
        .range(first, end)
        .map((row) => d3.sum(d3.range(width), (i) => bytes[start + i * size + row] * 256 ** i));
    }
    const { words, markers, slots } = semrel.core,
      width = words.length + markers.length;
    const lengths = run(count),
      first = d3.sum(lengths.slice(0, index));
    const [columns, values, counts] = [0, 1, 2].map(() => run(d3.sum(lengths), first, first + lengths[index]));
    this.byColumn = new Map(
      columns.map((column, i) => {
        const slot = Math.floor(column / width),
          context = words[column % width] ?? markers[(column % width) - words.length];
        const pattern = slots[slot].split("\0").join(context);
        return [
          column,
          { column, slot, context, pattern, value: values[i] >> 1, count: counts[i], isSelf: values[i] % 2 === 1 },
        ];
      }),
    );
  }

  static async of(word) {
    return new ContextList(...(await semrel.ask("contexts", { word })));
  }

  /** Best first. */
  rows() {
    return [...this.byColumn.values()].filter((row) => !row.isSelf);
  }

  apartFrom(other) {
    return this.rows().filter((row) => !other.byColumn.has(row.column));
  }

  /** The distance, and the shared contexts that make it. `part` is a share of the cosine, or a rank difference. */
  compare(other) {
    const { cosine, one, rankDifferences } = semrel.core;
    const pairs = [...this.byColumn.values()]
      .filter((a) => other.byColumn.has(a.column))
      .map((a) => ({ a, b: other.byColumn.get(a.column) }))
      .sort((x, y) => x.a.column - y.a.column);
    if (cosine) {
      const product = d3.sum(pairs, ({ a, b }) => a.value * b.value);
      const shared = pairs.map(({ a, b }) => ({ a, b, part: (a.value * b.value) / Math.max(product, 1) }));
      return { distance: 1 - product / one ** 2, shared: shared.sort((x, y) => y.part - x.part) };
    }
    const shared = pairs
      .filter(({ a, b }) => a.value && b.value)
      .map(({ a, b }) => ({ a, b, part: Math.abs(a.value - b.value) }))
      .sort((x, y) => x.part - y.part || x.a.value - y.a.value)
      .slice(0, rankDifferences);
    return { distance: shared.length < rankDifferences ? Infinity : d3.sum(shared, (row) => row.part), shared };
  }
}
