// An answer as the CSV that `impact` and `origin` print.
"use strict";

lineage.csv = (() => {
  const { dotted, compare } = lineage.names;
  const HEADER = "depth system database schema table column kind whole_table processes path transformation notes seen".split(" ");
  const joined = (texts) => [...new Set(texts.filter(Boolean))].join("; ");

  // As `guard` in cells.py: a spreadsheet must not take a name for a formula.
  function cell(value) {
    const text = String(value).replace(/^(?='*(?:[=+\-@\t\r]|NULL$))/, "'");
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }

  // One flow that code and a run both show is seen in "both" ways.
  function seen(flows) {
    const ways = new Map();
    for (const flow of flows.filter((each) => each.seen)) {
      const key = JSON.stringify([flow.near.name, flow.process.name, flow.kind]);
      ways.set(key, (ways.get(key) ?? flow.seen) === flow.seen ? flow.seen : "both");
    }
    return [...ways.values()].sort(compare);
  }

  const cells = ({ depth, node, kind, whole, uncertain, processes, path, flows }) => [
    depth, ...node.name, kind, whole ? "yes" : "no", processes.join("; "), path.map((each) => dotted(each.name)).join(" > "),
    joined(flows.map((flow) => flow.transformation)),
    [uncertain && "uncertain", joined(flows.map((flow) => flow.notes))].filter(Boolean).join("; "), joined(seen(flows)),
  ];

  return (rows, file) => {
    const text = [HEADER, ...rows.map(cells)].map((row) => `${row.map(cell).join(",")}\r\n`).join("");
    // Without this mark, Excel reads the file in the machine's code page.
    const href = URL.createObjectURL(new Blob([/[^\0-\x7f]/.test(text) ? "\ufeff" : "", text], { type: "text/csv" }));
    lineage.element("a", { href, download: file }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };
})();
