// Every figure comes from `semrel.ask(question, parameters)`. Either offline.js or served.js answers.
"use strict";

const semrel = { views: {} };

/** There is no answer, for a reason that the reader is told. Trying again would not help. */
class NoAnswer extends Error {}

/** Whatever fails in another way gets two more tries. */
async function patiently(attempt) {
  for (const wait of [200, 1000]) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof NoAnswer) throw error;
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }
  return attempt();
}

/** `load` for each key once. A failure is forgotten, and so is all but the latest hundred. */
function remembering(load) {
  const known = new Map();
  return (key) => {
    const answer =
      known.get(key) ??
      patiently(() => load(key)).catch((error) => {
        known.delete(key);
        throw error;
      });
    known.delete(key);
    known.set(key, answer);
    if (known.size > 100) known.delete(known.keys().next().value);
    return answer;
  };
}

/** As a query string. What is empty is left out, and a list repeats its name. */
function queryOf(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, own]) => [own].flat().map((value) => [name, value]));
  return new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== "")).toString();
}
