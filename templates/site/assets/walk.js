// Impact and origin, as questions/trace.py finds them. It reads only the tables that it reaches.
"use strict";

lineage.walk = (() => {
  const { compare } = lineage.names;
  const tables = new Map();
  const folded = new Map();
  const fold = (text) => folded.get(text) ?? text.toLowerCase();

  // There is one object for each table and for each name, so they serve as keys.
  function tableOf([system, database, schema, table, page]) {
    if (!tables.has(page)) tables.set(page, { parts: [system, database, schema, table], page, nodes: new Map() });
    return tables.get(page);
  }

  function nodeOf(table, column) {
    if (!table.nodes.has(column)) table.nodes.set(column, { table, column, name: [...table.parts, column] });
    return table.nodes.get(column);
  }

  async function read(page) {
    const data = await lineage.load(page);
    const table = tableOf(data.tables[0]);
    if (table.up) return table;
    Object.assign(table, { unread: data.unread, mayBeAny: data.mayBeAny, users: data.users });
    for (const [text, key] of data.folded) folded.set(text, key);
    for (const way of ["up", "down"]) {
      table[way] = new Map();
      for (const [column, number, other, process, kind, transformation, notes, seen] of data[way]) {
        const [near, far] = [nodeOf(table, column), nodeOf(tableOf(data.tables[number]), other)];
        const [source, target] = way === "down" ? [near, far] : [far, near];
        if (!table[way].has(column)) table[way].set(column, []);
        table[way].get(column).push({ near, far, source, target, process, kind, transformation, notes, seen });
      }
    }
    return table;
  }

  // A column leads on by its own flows and its table's; a whole table by those of each column.
  function leaving({ table, column }, way) {
    return (column ? [column, ""] : [...table[way].keys()]).flatMap((each) => table[way].get(each) ?? []);
  }

  const stepOrder = (step) => [step.indirect, step.whole, step.previous.name, step.near.name];
  const flowOrder = (flow) => [flow.source.name, flow.target.name, flow.process, flow.kind, flow.transformation, flow.notes];

  async function search(start, way, directOnly) {
    const steps = new Map([[start, { depth: 0, indirect: false, whole: false }]]);
    const arrivals = new Map();
    for (let frontier = [start], depth = 1; frontier.length; depth++) {
      await Promise.all([...new Set(frontier.map((node) => node.table.page))].map(read));
      const found = new Map();
      for (const previous of frontier) {
        const before = steps.get(previous);
        for (const flow of leaving(previous, way)) {
          const { near, far } = flow;
          const indirect = before.indirect || flow.kind === "indirect";
          if (indirect && directOnly) continue;
          arrivals.set(far, (arrivals.get(far) ?? new Set()).add(flow));
          if (steps.has(far)) continue;
          const step = { depth, indirect, whole: before.whole || !(near.column && far.column), previous, near };
          if (!found.has(far) || compare(stepOrder(step), stepOrder(found.get(far))) < 0) found.set(far, step);
        }
      }
      for (const [node, step] of found) steps.set(node, step);
      frontier = [...found.keys()];
    }
    return { steps, arrivals };
  }

  // `rows` has each name that is reached, nearest first; `flows` each flow that is followed; and
  // `carriers` those that move the value itself.
  return async (page, column, way) => {
    const start = nodeOf(await read(page), column);
    const { steps, arrivals } = await search(start, way, false);
    const { steps: direct, arrivals: moved } = await search(start, way, true);
    const rows = new Map();
    for (const [node, { depth, whole, previous, near }] of steps) {
      if (!depth) continue;
      const flows = [...arrivals.get(node)].sort((a, b) => compare(flowOrder(a), flowOrder(b)));
      const last = flows.filter((flow) => flow.near === near).map((flow) => flow.process).sort(compare);
      const before = rows.get(previous) ?? { path: [previous.column ? previous : near], processes: [] };
      rows.set(node, {
        node, depth, whole, flows, kind: direct.has(node) ? "direct" : "indirect", key: node.name.map(fold),
        path: [...before.path, node], processes: [...new Set([...before.processes, ...last])],
      });
    }
    const outside = [...rows.values()].filter(({ node }) => column || node.table !== start.table);
    outside.sort((a, b) => a.depth - b.depth || compare(a.key, b.key));
    const flowsOf = (found) => [...found.values()].flatMap((each) => [...each]);
    return { way, start, rows: outside, flows: flowsOf(arrivals), carriers: flowsOf(moved) };
  };
})();
