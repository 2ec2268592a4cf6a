// Lights the flows of some walks in the page's picture, and dims the rest. What only steers is faint.
"use strict";

lineage.highlight = (walks) => {
  const { drawn } = lineage.names;
  const svg = document.querySelector(".picture svg");
  if (!svg) return;
  const hasRows = Boolean(svg.querySelector(".row"));
  const endOf = (node) => drawn(hasRows ? node.name : node.table.parts);
  const lit = { edge: new Map(), row: new Map(), box: new Map() };
  const light = (flows, classes) => {
    for (const { source, target } of flows) {
      lit.edge.set(`${endOf(source)}\n${endOf(target)}`, classes);
      for (const node of [source, target]) {
        if (node.column) lit.row.set(drawn(node.name), classes);
        lit.box.set(drawn(node.table.parts), []);
      }
    }
  };
  for (const { way, flows } of walks) light(flows, [way, "faint"]);
  for (const { way, carriers } of walks) light(carriers, [way]);
  for (const { start } of walks) {
    lit.box.set(drawn(start.table.parts), []);
    if (start.column) lit.row.set(drawn(start.name), ["chosen"]);
  }
  svg.classList.toggle("tracing", walks.length > 0 && !svg.querySelector("[data-page]"));
  for (const [kind, ways] of Object.entries(lit)) {
    for (const part of svg.querySelectorAll(`.${kind}`)) {
      const { name, source, target } = part.dataset;
      const classes = ways.get(name ?? `${source}\n${target}`);
      part.classList.remove("lit", "up", "down", "faint", "chosen");
      if (classes) part.classList.add("lit", ...classes);
    }
  }
  svg.querySelector(".row.chosen")?.dispatchEvent(new Event("reveal", { bubbles: true }));
};
