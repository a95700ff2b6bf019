// The address after # says what is shown, what is unfolded, and how far down. So Back, a reload and a link keep all three.
"use strict";

const address = {
  parameters: () => new URLSearchParams(location.hash.slice(1)),

  to: (parameters) => `#${queryOf(parameters)}`,

  /** Changes the present entry of the history, and draws nothing anew. */
  note(name, value) {
    const parameters = address.parameters();
    if ((parameters.get(name) ?? "") === value) return;
    value ? parameters.set(name, value) : parameters.delete(name);
    history.replaceState(null, "", `#${parameters}`);
  },

  /** The numbers that are noted under a name. */
  numbers: (name) => new Set((address.parameters().get(name) ?? "").split(".").filter(Boolean).map(Number)),

  /** As a card's number and the share of it that is passed, which holds on a screen of another width too. */
  noteScroll() {
    const cards = [...document.querySelectorAll("[data-ready] > *")].map((card) => card.getBoundingClientRect());
    const number = cards.findIndex((box) => box.bottom > 0),
      box = cards[number];
    if (box) address.note("at", scrollY ? `${number}_${(-box.top / box.height).toFixed(4)}` : "");
  },

  restoreScroll(page, noted) {
    const [number, passed] = noted.split("_").map(Number),
      box = page.children[number]?.getBoundingClientRect();
    if (box) scrollBy(0, box.top + passed * box.height);
  },
};
