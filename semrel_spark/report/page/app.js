// Starting the page, and drawing the view that the address names.
"use strict";

const main = document.querySelector("main");
const isOffered = (view) => Object.hasOwn(semrel.views, view) && (semrel.views[view].isOffered?.() ?? true);

async function route() {
  const parameters = address.parameters(),
    asked = parameters.get("view") ?? (parameters.has("word") ? "word" : "overview");
  const view = isOffered(asked) ? asked : "overview";
  const focused =
    main.firstChild?.dataset.view === view && main.contains(document.activeElement) && document.activeElement.name;
  fill(
    document.querySelector("nav"),
    Object.entries(semrel.views)
      .filter(([name, own]) => own.label && isOffered(name))
      .map(([name, own]) =>
        h("a", { href: address.to({ view: name }), "aria-current": name === view && "page" }, own.label),
      ),
  );
  // A view that is still loading keeps drawing into its own element, which is no longer in the page.
  const page = h("div.page", { "data-view": view }),
    pending = (semrel.pending = []);
  main.replaceChildren(page);
  scrollTo(0, 0);
  try {
    await semrel.views[view].draw(page, parameters);
  } catch (error) {
    if (error instanceof TypeError || error instanceof RangeError) reportError(error);
    page.append(
      card(
        "Something is missing",
        null,
        h("p.failure", { role: "alert" }, error.message, " ", button("Try again", route)),
        { wide: true },
      ),
    );
  }
  if (!page.isConnected) return;
  document.title = [page.querySelector("h1")?.textContent ?? [], semrel.core.name].flat().join(" · ");
  if (focused) page.querySelector(`[name="${focused}"]`)?.focus();
  while (pending.length) await Promise.all(pending.splice(0));
  if (page.isConnected && !scrollY && parameters.has("at")) address.restoreScroll(page, parameters.get("at"));
  page.dataset.ready = view;
}

async function start() {
  try {
    semrel.core = await semrel.ask("core");
  } catch (error) {
    const message = semrel.ask ? error.message : "data/source.js is missing. Copy the whole report folder.";
    fill(
      main,
      h(
        "div.page",
        h(
          "p.failure",
          { role: "alert" },
          message,
          " ",
          button("Try again", () => location.reload()),
        ),
      ),
    );
    return;
  }
  const { words, tree, language } = semrel.core;
  const isArabicOrHebrew =
    d3.sum(words.slice(0, 50), (word) => /[\u0590-\u08ff]/.test(word)) > Math.min(words.length, 50) / 2;
  semrel.direction = isArabicOrHebrew || /^(ar|fa|he|ur)$/.test(language) ? "rtl" : "ltr";
  semrel.vocabulary = new Vocabulary(words);
  semrel.tree = words.length ? new Tree(tree) : undefined;
  enableSearch();
  history.scrollRestoration = "manual";
  let timer;
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(address.noteScroll, 100);
  });
  for (const name of ["click", "submit"]) addEventListener(name, address.noteScroll, { capture: true });
  addEventListener("hashchange", () => {
    clearTimeout(timer);
    route();
    if (!main.contains(document.activeElement)) main.focus({ preventScroll: true });
  });
  await route();
  if (words.length) semrel.vocabulary.find(words[0]).catch(() => {}); // loads what the first search would wait for
}

start();
