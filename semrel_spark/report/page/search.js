// The search box: suggestions while typing, chosen by arrow keys, mouse or touch. "/" goes to it.
"use strict";

function enableSearch() {
  const { vocabulary } = semrel,
    input = document.querySelector("#query"),
    list = document.querySelector("#suggestions");
  let shown = [],
    chosen = -1,
    turn = 0;

  function show(words, at = -1) {
    [shown, chosen] = [words, at];
    d3.select(input)
      .attr("aria-expanded", words.length > 0)
      .attr("aria-activedescendant", at < 0 ? null : `suggestion-${at}`);
    list.hidden = !words.length;
    fill(
      list,
      words.map((word, i) =>
        h(
          "li",
          {
            role: "option",
            dir: "auto",
            id: `suggestion-${i}`,
            "aria-selected": `${i === at}`,
            onclick: () => go(word),
          },
          word,
        ),
      ),
    );
  }

  function close() {
    turn++;
    show([]);
  }

  function go(word) {
    close();
    input.value = word;
    if (word.trim()) location.hash = address.to({ word: word.trim() });
  }

  input.addEventListener("input", async () => {
    const typed = input.value,
      own = ++turn;
    if (!typed.trim()) return show([]);
    const completions = vocabulary.completions(typed, 8),
      first = completions.length ? completions : vocabulary.near(typed, 8);
    show(first);
    // An inflected form or a collocation takes a moment. It goes last, so that no row moves under a finger.
    const { word } = await vocabulary.find(typed).catch(() => ({}));
    const phrases = /\S\s+\S/.test(typed)
      ? await semrel.ask("collocations", { word: tidied(typed), n: 4 }).catch(() => [])
      : [];
    const more = new Set([word ?? [], phrases.map((row) => row.phrase)].flat()).difference(new Set(first));
    if (own === turn && more.size) show([...first, ...more], chosen);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key],
      places = shown.length + 1;
    if (step && shown.length) {
      event.preventDefault();
      show(shown, ((chosen + 1 + step + places) % places) - 1);
    }
    if (event.key === "Escape") close();
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus, so the list stays for the click
  input.form.addEventListener("submit", (event) => {
    event.preventDefault();
    go(shown[chosen] ?? input.value);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, select")) {
      event.preventDefault();
      input.focus();
      input.select();
    }
  });
}
