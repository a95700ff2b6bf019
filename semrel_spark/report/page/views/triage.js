// The triage of bigrams: its groups, and a scatter of a sample of each.
"use strict";

const TRIAGE_AXES = ["PMI", "t", "likelihood ratio"],
  TRIAGE_POWERS = [1, 0.5, 0.25];
const groupColour = (group) => (group ? d3.schemeTableau10[(group - 1) % 10] : "#7d858f");

/** Points are [phrase, count, group, PMI, t, likelihood ratio]. A kept one is a dot, and an excluded one a cross. */
function scatter(parent, points, [across, up]) {
  const excluded = new Map(semrel.core.groups),
    height = 420,
    inView = h("div");
  const picked = h("p", { id: "picked", "aria-live": "polite" }, "Tap or click a point to see its phrase.");
  const columns = [
    column("Phrase", 0, (row) => wordLink(row[0])),
    column("Count", 1, (row) => linesLink(row[1], { query: row[0] })),
    [
      "Triage",
      (row) => groupName(row[2], excluded.get(row[2])),
      (row) => h("small", groupName(row[2], excluded.get(row[2]))),
    ],
    ...TRIAGE_AXES.map((name, i) => column(name, 3 + i)),
  ];
  const zoom = d3.zoom().scaleExtent([1, 500]),
    steer = {};
  const tools = [button("Zoom in", () => steer.by(2)), button("Zoom out", () => steer.by(0.5))];

  const drawn = chart(
    parent,
    "triage of bigrams",
    height,
    (svg, width) => {
      const box = [
        [58, 8],
        [width - 14, height - 40],
      ];
      const scale = (axis, range) =>
        d3.scalePow([0, d3.max(points, (point) => point[3 + axis]) || 1], range).exponent(TRIAGE_POWERS[axis]);
      const widest = { x: scale(across, [box[0][0] + 6, box[1][0] - 6]), y: scale(up, [box[1][1] - 6, box[0][1] + 6]) };
      const xAxis = svg.append("g").attr("transform", `translate(0,${box[1][1]})`),
        yAxis = svg.append("g").attr("transform", `translate(${box[0][0]},0)`);
      svg
        .append("text")
        .attr("x", box[1][0])
        .attr("y", height - 4)
        .attr("text-anchor", "end")
        .text(TRIAGE_AXES[across]);
      svg
        .append("text")
        .attr("x", box[0][0] + 8)
        .attr("y", 16)
        .text(TRIAGE_AXES[up]);
      const marks = svg.append("g"),
        ring = svg.append("circle").attr("r", 0).attr("fill", "none").attr("stroke", "currentColor");
      let shown = [];

      function redraw({ transform }) {
        const x = transform.rescaleX(widest.x),
          y = transform.rescaleY(widest.y);
        // Even steps on the screen, since a scale may be a root.
        const ticks = (scale, count) =>
          d3
            .range(count + 1)
            .map((i) => +scale.invert(d3.interpolate(...scale.range())(i / count)).toPrecision(transform.k > 8 ? 4 : 2))
            .filter((own) => own >= 0);
        xAxis.call(
          d3
            .axisBottom(x)
            .tickValues(ticks(x, Math.floor(width / 90)))
            .tickFormat(d3.format(".3~g")),
        );
        yAxis.call(d3.axisLeft(y).tickValues(ticks(y, 6)).tickFormat(d3.format(".3~g")));
        shown = points
          .map((point) => [x(point[3 + across]), y(point[3 + up]), point])
          .filter(([a, b]) => a >= box[0][0] && a <= box[1][0] && b >= box[0][1] && b <= box[1][1]);
        const mark = ([a, b, point]) =>
          excluded.get(point[2]) ? `M${a - 2.5},${b - 2.5}l5,5m0,-5l-5,5` : `M${a},${b}h0`;
        marks
          .selectAll("path")
          .data(d3.groups(shown, (own) => own[2][2]))
          .join("path")
          .attr("d", ([, own]) => own.map(mark).join(""))
          .attr("stroke", ([group]) => groupColour(group))
          .attr("stroke-linecap", "round")
          .attr("stroke-width", ([group]) => (excluded.get(group) ? 1 : 4.5));
        ring.attr("r", 0);
      }

      function list({ transform }) {
        if (svg.node().isConnected)
          address.note(
            "zoom",
            transform.k > 1
              ? [transform.k, transform.x / width, transform.y].map((own) => own.toFixed(3)).join("_")
              : "",
          );
        fill(
          inView,
          table(
            "bigrams in view",
            columns,
            shown.map((own) => own[2]).sort((a, b) => b[1] - a[1]),
            { first: 8 },
          ),
        );
      }

      const [k = 1, left = 0, top = 0] =
        address
          .parameters()
          .get("zoom")
          ?.split("_")
          .map((own) => Number(own) || 0) ?? [];
      svg
        .call(zoom.extent(box).translateExtent(box).on("zoom", redraw).on("end", list))
        .call(zoom.transform, d3.zoomIdentity.translate(left * width, top).scale(Math.max(k, 1)));
      steer.by = (factor) => svg.call(zoom.scaleBy, factor);
      svg.on("click", (event) => {
        const [x, y] = d3.pointer(event),
          nearest = d3.least(shown, ([a, b]) => Math.hypot(a - x, b - y));
        if (!nearest) return;
        const [a, b, point] = nearest;
        ring.attr("cx", a).attr("cy", b).attr("r", 7);
        fill(picked, [
          wordLink(point[0]),
          ": ",
          linesLink(point[1], { query: point[0] }),
          ` times. Triage: ${groupName(point[2], excluded.get(point[2]))}.`,
        ]);
      });
    },
    tools,
  );
  return [drawn, picked, inView];
}

semrel.views.triage = {
  label: "Triage",

  async draw(page, parameters) {
    const { groups, points } = await semrel.ask("triage"),
      { only, holding = "", axes = "01" } = Object.fromEntries(parameters);
    const excluded = new Map(semrel.core.groups),
      pairs = ["01", "02", "12"];
    const isShown = ([phrase, , group]) =>
      unaccented(phrase).includes(unaccented(holding)) &&
      (!only || only === `${group}` || only === (excluded.get(group) ? "excluded" : "kept"));
    const columns = [
      [
        "Group",
        (row) => groupName(row.group, row.excluded),
        (row) => [
          h("span", {
            style: { color: groupColour(row.group) },
            "aria-hidden": "true",
            class: row.excluded ? "cross" : "disc",
          }),
          link({ view: "collocations", group: row.group }, groupName(row.group, row.excluded)),
        ],
      ],
      column("Bigrams", "size"),
      ...["pmi", "t", "llr"].map((name, i) => column(TRIAGE_AXES[i], name)),
      ["Samples", (row) => row.samples.join(", "), (row) => wordList(row.samples)],
    ];
    fill(page, [
      heading("Triage of bigrams"),
      choices({ view: "triage" }, [
        field(
          "Axes",
          "axes",
          axes,
          pairs.map((own) => [own, `${TRIAGE_AXES[own[0]]} and ${TRIAGE_AXES[own[1]]}`]),
        ),
        field("Groups", "only", only, [
          ["", "all"],
          ["kept"],
          ["excluded"],
          ...semrel.core.groups.map((own) => [own[0], groupName(...own)]),
        ]),
        field("Holding", "holding", holding),
      ]),
      card(
        "A sample of each group",
        "Dots are kept, and crosses excluded. Each score is divided by its highest. Drag to move, and pinch or scroll to zoom.",
        (body) => scatter(body, points.filter(isShown), [...(pairs.includes(axes) ? axes : pairs[0])].map(Number)),
        { wide: true },
      ),
      card(
        "Groups",
        "A group is kept if its centre is high on any score.",
        table("groups", columns, groups, { dir: "ltr" }),
        { wide: true, id: "groups" },
      ),
    ]);
  },
};
