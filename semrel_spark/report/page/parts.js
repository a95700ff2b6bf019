// Small pieces that the views share. Corpus text only ever enters the page through text().
"use strict";

semrel.whole = d3.format(",");
semrel.short = d3.format(".4~r");
semrel.link = (parameters) => `#${new URLSearchParams(parameters)}`;
semrel.direction = () => (semrel.vocabulary.rightToLeft ? "rtl" : "ltr");

semrel.card = (parent, title, note, wide = false) => {
  const card = parent.append("section").attr("class", "card").classed("wide", wide);
  card.append("h2").text(title);
  if (note) card.append("p").attr("class", "note").text(note);
  return card;
};

/** A word of the corpus: a link if it is an entry. */
semrel.word = (parent, word) => {
  const isEntry = semrel.vocabulary.ids.has(word);
  return parent.append(isEntry ? "a" : "span").attr("class", "word").attr("dir", "auto")
    .attr("lang", semrel.vocabulary.language === "none" ? null : semrel.vocabulary.language)
    .attr("href", isEntry ? semrel.link({ word }) : null).text(word);
};

/** Rows of [text, count?] as a flowing list. */
semrel.chips = (parent, rows) => {
  parent.append("ul").attr("class", "chips").attr("dir", semrel.direction())
    .selectAll("li").data(rows).join("li").each(function ([text, count]) {
      semrel.word(d3.select(this), text);
      if (count !== undefined) d3.select(this).append("small").text(semrel.whole(count));
    });
};

/** A group of the tree by its most prominent words. */
semrel.group = (parent, node) => {
  const { tree, vocabulary } = semrel;
  const words = parent.append("span").attr("class", "words");
  tree.labels[node].forEach((id) => semrel.word(words, vocabulary.words[id]));
  if (node >= tree.leaves) parent.append("small").text(semrel.whole(tree.sizes[node]));
};

semrel.table = (parent, rows, head) => {
  const table = parent.append("div").attr("class", "scrolls").append("table");
  if (head) table.append("tr").selectAll("th").data(head).join("th").text((name) => name);
  table.selectAll("tr.row").data(rows).join("tr").attr("class", "row")
    .selectAll("td").data((row) => row).join("td")
    .classed("number", (value) => typeof value === "number").attr("dir", "auto")
    .text((value) => (typeof value === "number" ? semrel.whole(value) : value));
  return table;
};

semrel.missing = (parent, typed) => {
  const card = semrel.card(parent, "Not in the vocabulary", "The command “semrel why” tells which threshold left a word out.");
  card.append("p").attr("dir", "auto").text(typed);
  const near = semrel.vocabulary.completions(typed.slice(0, Math.max(2, typed.length - 2)), 12);
  semrel.chips(card, near.map((id) => [semrel.vocabulary.words[id]]));
};
