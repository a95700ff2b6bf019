// The pieces that views are made of. Corpus text only ever enters the page as a text node.
"use strict";

/** An element, as in h("a.word", {href}, "text"). Attributes that start with `on` are listeners. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split("."),
    element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of children[0]?.constructor === Object ? Object.entries(children.shift()) : []) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

function fill(element, children) {
  element.replaceChildren(...[children].flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

const whole = d3.format(",");

/** A number as the command line shows it. */
function figure(value) {
  if (!Number.isFinite(value)) return value == null ? "" : "∞";
  return Number.isInteger(value) || Math.abs(value) >= 1000 ? whole(Math.round(value)) : value.toFixed(3);
}

const separated = (items, mark = ", ") => items.flatMap((item, i) => (i ? [mark, item] : [item]));
const note = (...text) => h("p.note", text);
const link = (parameters, ...text) => h("a", { href: address.to(parameters) }, text);
const button = (text, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, text);
const corpusText = () => ({
  dir: semrel.direction,
  lang: /^[a-z]{2}$/.test(semrel.core.language) && semrel.core.language,
});
const spelt = (text) => h("bdi", { lang: corpusText().lang }, text);

/** A word or a phrase. One that is no entry has a page too, which says why. */
const wordLink = (word) => h("a.word", { ...corpusText(), dir: "auto", href: address.to({ word }) }, word);
const wordList = (words) => h("span.words", { dir: semrel.direction }, separated(words.map(wordLink)));
const linesLink = (count, parameters) =>
  semrel.core.quotes
    ? h("a.count", { href: address.to({ view: "lines", ...parameters }) }, figure(count))
    : figure(count);
const compareLink = (a, b, text) =>
  h("a.why", { href: address.to({ view: "compare", a, b }), title: `Compare ${a} and ${b}` }, text);

/** A packed line as a quotation. */
function quotation(line) {
  const [before, match, after, ...source] = line.split("\t");
  return h("blockquote", corpusText(), before, h("mark", match), after, " ", h("cite", h("bdi", source.join(" "))));
}

/** Fills `element` with what `make` gives. If that fails it says why, and offers to try again where that may help. */
function filled(element, make) {
  const attempt = async () => {
    fill(element, note("Loading…")).setAttribute("aria-busy", "true");
    await null; // by then the element is in the page, and can be measured
    try {
      fill(element, await make(element));
    } catch (error) {
      if (error instanceof TypeError || error instanceof RangeError) reportError(error);
      fill(
        element,
        error instanceof NoAnswer
          ? note(error.message)
          : h("p.failure", { role: "alert" }, error.message, " ", button("Try again", attempt)),
      );
    }
    element.removeAttribute("aria-busy");
  };
  semrel.pending.push(attempt());
  return element;
}

/** `content` is elements, or a function that gives them in time. */
function card(title, about, content, { wide = false, id } = {}) {
  const body = typeof content === "function" ? filled(h("div"), content) : content;
  return h(wide ? "section.card.wide" : "section.card", { id }, h("h2", title), about && note(about), body);
}

const heading = (title, ...rest) => h("div.title.wide", h("h1", title), rest);

/** A column that shows one field of each row. */
const column = (label, name, show) => [label, (row) => row[name], show];

/**
 * A column is [label, value of a row, how to show that row]; the last may be left out.
 * Of many rows, `first` are shown until all are asked for. `name` is that of the CSV file, which has all of them.
 */
function table(name, columns, rows, { first = Infinity, saves = true, dir = semrel.direction } = {}) {
  if (!rows.length) return note("None.");
  const tags = columns.map(([, value]) => (rows.some((row) => typeof value(row) === "number") ? ".number" : ""));
  const shown = (value) => (typeof value === "number" ? figure(value) : h("bdi", value ?? ""));
  const line = (row) =>
    h(
      "tr",
      columns.map(([, value, show], i) => h(`td${tags[i]}`, show ? show(row) : shown(value(row)))),
    );
  const body = h("tbody"),
    key = `all-${name}`;
  const more = rows.length > first && button("", () => draw(!address.parameters().has(key)));

  function draw(isWhole) {
    if (body.isConnected) address.note(key, isWhole ? "1" : "");
    fill(body, rows.slice(0, isWhole ? Infinity : first).map(line));
    if (more)
      fill(more, isWhole ? "Show fewer" : `Show all ${whole(rows.length)}`).setAttribute("aria-expanded", isWhole);
  }
  draw(address.parameters().has(key));
  const head = h(
    "thead",
    h(
      "tr",
      columns.map(([label], i) => h(`th${tags[i]}`, { scope: "col" }, h("bdi", label))),
    ),
  );
  return [
    h("div.scrolls", { dir, tabindex: 0, role: "group", "aria-label": name }, h("table", head, body)),
    (more || saves) && h("p.tools", more, saves && csvButton(name, columns, rows)),
  ];
}

/** An input of a form, or a menu of [value, label]. */
function field(label, name, value, options, more = {}) {
  const control = options
    ? h(
        "select",
        { name, onchange: (event) => event.target.form.requestSubmit() },
        options.map(([own, text = own]) =>
          h("option", { value: `${own}`, selected: `${own}` === `${value ?? ""}` }, text),
        ),
      )
    : h("input", { name, value: value ?? "", dir: "auto", autocapitalize: "off", spellcheck: "false", ...more });
  return h("label", label, control);
}

/** A form that leads to the address made of its fields and of `fixed`, which may be a function of them. */
function choices(fixed, fields, action = "Show") {
  const onsubmit = (event) => {
    event.preventDefault();
    const own = Object.fromEntries(new FormData(event.target));
    location.hash = address.to({ ...(typeof fixed === "function" ? fixed(own) : fixed), ...own });
  };
  return h("form.choices.wide", { onsubmit }, fields, h("button", { name: "submit-choices" }, action));
}

/** Conditions on documents, as typed into one field. */
const conditionsIn = (typed) =>
  (typed ?? "")
    .split(";")
    .map((own) => own.trim())
    .filter(Boolean);

/** Why something typed has no entry, and what may be meant. `to` gives the address for one of those. */
function missing(typed, { reason, others }, to = (word) => ({ word })) {
  const near = [...new Set([...others, ...semrel.vocabulary.near(typed, 8)])];
  const offers = near.map((word) => h("a.word", { dir: "auto", href: address.to(to(word)) }, word));
  return card(
    "Not an entry",
    null,
    [h("p", reason), near.length > 0 && h("p", { id: "near" }, "Spelt nearly so: ", separated(offers))],
    { wide: true },
  );
}

/** The form of a view of two words, and their entries. If there are not two, the page says why. */
async function twoWords(page, view, parameters, action) {
  const typed = { a: parameters.get("a"), b: parameters.get("b") };
  page.append(
    choices(
      { view },
      [
        field("First word", "a", typed.a, null, { required: true }),
        field("Second word", "b", typed.b, null, { required: true }),
      ],
      action,
    ),
  );
  if (!typed.a || !typed.b) return undefined;
  const found = await Promise.all([typed.a, typed.b].map((word) => semrel.vocabulary.find(word)));
  ["a", "b"].forEach(
    (name, i) =>
      found[i].word === undefined &&
      page.append(missing(typed[name], found[i], (word) => ({ view, ...typed, [name]: word }))),
  );
  return found.every((own) => own.word !== undefined) ? found.map((own) => own.word) : undefined;
}
