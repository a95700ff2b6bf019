// The answers of `semrel serve`: see report/questions.py.
"use strict";

semrel.isServed = true;

const fetchAnswer = remembering(async (path) => {
  const response = await fetch(`api/${path}`).catch(() => {
    throw new Error("The server does not answer. Is “semrel serve” still running?");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({ error: `The server failed with status ${response.status}.` }));
  throw response.status < 500 ? new NoAnswer(error) : new Error(error);
});

// `of` only tells an offline folder where to look.
semrel.ask = (question, { of, ...parameters } = {}) => fetchAnswer(`${question}?${queryOf(parameters)}`);
