// The address after # says what is shown, so every view can be linked to.
"use strict";

async function route() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const asked = parameters.has("word") ? "word" : parameters.get("view");
  const view = semrel.tree && Object.hasOwn(semrel.views, asked) ? asked : "overview";
  document.title = "semrel";
  d3.selectAll("nav a").attr("aria-current", function () { return this.dataset.view === view ? "page" : null; });
  // A view that is still loading keeps drawing into its own element, which is no longer in the page.
  const page = d3.create("div").attr("class", "page");
  document.querySelector("main").replaceChildren(page.node());
  await semrel.views[view](page, parameters);
  page.attr("data-ready", view);
}

function fail(error) {
  semrel.card(d3.select("main"), "Something is missing", error.message);
}

semrel.load("core").then((core) => {
  semrel.vocabulary = new Vocabulary(core);
  if (core.words.length) {
    semrel.tree = new Tree(core);
    semrel.enableSearch();
  } else d3.select("nav").remove();
  addEventListener("hashchange", () => {
    scrollTo(0, 0);
    document.querySelector("main").focus({ preventScroll: true });
    route().catch(fail);
  });
  // The commonest words are the likeliest to be asked for, and their piece is the largest.
  return route().then(() => semrel.tree && semrel.load("words-0"));
}).catch(fail);
