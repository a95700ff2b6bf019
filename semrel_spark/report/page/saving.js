// Downloads: tables as CSV, and pictures as SVG.
"use strict";

function save(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name.replace(/[^\p{L}\p{M}\p{N}.]+/gu, "-") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** As `semrel export` writes it: with a byte-order mark, and an apostrophe before what would not stay text. */
function csvButton(name, columns, rows) {
  return button(
    "CSV",
    () => {
      const guard = new RegExp(semrel.core.notKeptAsText, "is");
      const cell = (value) =>
        typeof value === "string" ? `"${value.replace(guard, "'$&").replaceAll('"', '""')}"` : (value ?? "");
      const lines = [columns.map(([label]) => label), ...rows.map((row) => columns.map(([, value]) => value(row)))];
      save(`${name}.csv`, "text/csv", `\ufeff${lines.map((line) => `${line.map(cell).join(",")}\r\n`).join("")}`);
    },
    { "aria-label": `Save ${name} as CSV` },
  );
}

/** `draw` gives an SVG element that is styled by its attributes alone. */
function svgButton(name, draw) {
  return button(
    "SVG",
    () => {
      const text = new XMLSerializer()
        .serializeToString(draw())
        .replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
      save(`${name}.svg`, "image/svg+xml", text);
    },
    { "aria-label": `Save ${name} as SVG` },
  );
}
