// Lights the flows of some walks in the page's picture, and dims the rest.
"use strict";

lineage.highlight = (walks) => {
  const { drawn } = lineage.names;
  const svg = document.querySelector(".picture svg");
  const hasRows = Boolean(svg.querySelector(".row"));
  const endOf = (node) => drawn(hasRows ? node.name : node.table.parts);
  const lit = { edge: new Map(), row: new Map(), box: new Map() };
  for (const { way, start, flows } of walks) {
    for (const { source, target } of flows) {
      lit.edge.set(`${endOf(source)}\n${endOf(target)}`, way);
      for (const node of [source, target]) {
        if (node.column) lit.row.set(drawn(node.name), way);
        lit.box.set(drawn(node.table.parts), way);
      }
    }
    if (start.column) lit.row.set(drawn(start.name), "chosen");
  }
  svg.classList.toggle("tracing", walks.length > 0);
  for (const [kind, ways] of Object.entries(lit)) {
    for (const part of svg.querySelectorAll(`.${kind}`)) {
      const { name, source, target } = part.dataset;
      const way = ways.get(name ?? `${source}\n${target}`);
      part.classList.remove("lit", "up", "down", "chosen");
      if (way) part.classList.add("lit", way);
    }
  }
  svg.querySelector(".row.chosen")?.dispatchEvent(new Event("reveal", { bubbles: true }));
};
