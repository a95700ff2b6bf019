// The search box: suggestions while typing, chosen by arrow keys or the pointer. "/" goes to it.
"use strict";

semrel.enableSearch = () => {
  const { vocabulary } = semrel;
  const input = d3.select("#query"), list = d3.select("#suggestions");
  let shown = [], chosen = -1;

  function show(ids, at = -1) {
    [shown, chosen] = [ids, at];
    input.attr("aria-expanded", ids.length > 0).attr("aria-activedescendant", at < 0 ? null : `suggestion-${at}`);
    list.property("hidden", !ids.length).selectAll("li").data(ids).join("li")
      .attr("role", "option").attr("dir", "auto").attr("id", (_, i) => `suggestion-${i}`)
      .attr("aria-selected", (_, i) => i === at).text((id) => vocabulary.words[id])
      .on("pointerdown", (event, id) => { event.preventDefault(); go(vocabulary.words[id]); });
  }

  function go(word) {
    input.property("value", "");
    show([]);
    if (word) location.hash = semrel.link({ word });
  }

  input.on("input", async () => {
    const typed = input.property("value");
    if (!typed.trim()) return show([]);
    const completions = vocabulary.completions(typed, 8);
    show(completions);
    const entry = await vocabulary.find(typed);
    if (entry !== undefined && typed === input.property("value")) show([...new Set([entry, ...completions])]);
  });
  input.on("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && shown.length) {
      event.preventDefault();
      show(shown, (Math.max(chosen, -step) + step + shown.length) % shown.length);
    }
    if (event.key === "Escape") show([]);
  });
  input.on("blur", () => show([]));
  d3.select("#search").property("hidden", false).on("submit", (event) => {
    event.preventDefault();
    go(chosen < 0 ? input.property("value").trim() : vocabulary.words[shown[chosen]]);
  });
  d3.select(document).on("keydown", (event) => {
    if (event.key === "/" && event.target.tagName !== "INPUT") {
      event.preventDefault();
      input.node().focus();
    }
  });
};
