// Walking the result's tree. Nothing here recurses.
"use strict";

/** Words are the nodes below `leaves`. Nodes from `real` on only join the trees of a forest. */
class Tree {
  #stored;
  #labels = new Map();
  #linked;

  constructor(stored) {
    this.#stored = stored;
    this.leaves = stored.prominence.length;
    this.root = 2 * this.leaves - 2;
    this.real = this.leaves + stored.links[0].length;
    this.parents = new Int32Array(this.root + 1).fill(-1);
    this.sizes = new Int32Array(this.root + 1).fill(1);
    for (let node = this.leaves; node <= this.root; node++) {
      const [left, right] = this.children(node);
      this.parents[left] = this.parents[right] = node;
      this.sizes[node] = this.sizes[left] + this.sizes[right];
    }
  }

  children(node) {
    return [this.#stored.lefts[node - this.leaves], this.#stored.rights[node - this.leaves]];
  }

  height(node) {
    return node < this.leaves ? 0 : this.#stored.heights[node - this.leaves];
  }

  sibling(node) {
    return this.children(this.parents[node]).find((child) => child !== node);
  }

  /** From the node itself up to the root. */
  ancestors(node) {
    const line = [];
    for (; node >= 0; node = this.parents[node]) line.push(node);
    return line;
  }

  /** The five most prominent words under a node. */
  label(node) {
    if (!this.#labels.has(node)) {
      const { prominence } = this.#stored,
        waiting = [node],
        best = [];
      while (waiting.length) {
        const next = waiting.pop();
        if (next >= this.leaves) waiting.push(...this.children(next));
        else if (best.length < 5 || prominence[next] < prominence[best[4]]) {
          best[Math.min(best.length, 4)] = next;
          best.sort((a, b) => prominence[a] - prominence[b]);
        }
      }
      this.#labels.set(node, best);
    }
    return this.#labels.get(node);
  }

  /** The nodes to unfold so that `node` shows as `count` groups: always the largest next. */
  unfolding(node, count) {
    const groups = [node],
      opened = [];
    while (groups.length < count) {
      const at = d3.maxIndex(groups, (group) => this.sizes[group]);
      if (groups[at] < this.leaves) break;
      opened.push(groups[at]);
      groups.splice(at, 1, ...this.children(groups[at]));
    }
    return opened;
  }

  /** From a to b along the closest pair of each join: each link's two words and their distance. */
  chain(a, b) {
    const [lefts, rights, distances] = this.#stored.links;
    if (!this.#linked) {
      this.#linked = Array.from({ length: this.leaves }, () => []);
      lefts.forEach((left, join) => {
        this.#linked[left].push(join);
        this.#linked[rights[join]].push(join);
      });
    }
    const towards = new Map([[b, -1]]);
    for (const word of towards.keys()) {
      if (word === a) break;
      for (const join of this.#linked[word]) {
        const other = lefts[join] + rights[join] - word;
        if (!towards.has(other)) towards.set(other, join);
      }
    }
    const links = [];
    for (let word = a; word !== b; word = links.at(-1).to) {
      const join = towards.get(word);
      links.push({ from: word, to: lefts[join] + rights[join] - word, distance: distances[join] });
    }
    return links;
  }
}
