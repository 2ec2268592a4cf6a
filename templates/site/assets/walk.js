// Impact and origin, as questions/trace.py finds them. It reads only the tables that it reaches.
"use strict";

lineage.walk = (() => {
  const { compare, fold } = lineage.names;
  const { read, nodeOf, leaving } = lineage.flows;
  const isDirect = (flow) => flow.kind === "direct";
  const surelyMoves = (flow) => isDirect(flow) && !flow.uncertain;

  const stepOrder = (step) => [step.uncertain, step.indirect, step.whole, step.previous.name, step.near.name];
  const flowOrder = (flow) => [flow.source.name, flow.target.name, flow.process.name, flow.kind, flow.transformation, flow.notes];

  async function search(start, way, follows = () => true) {
    const steps = new Map([[start, { depth: 0, uncertain: false, indirect: false, whole: false }]]);
    const arrivals = new Map();
    for (let frontier = [start], depth = 1; frontier.length; depth++) {
      await Promise.all([...new Set(frontier.map((node) => node.table.page))].map(read));
      const found = new Map();
      for (const previous of frontier) {
        const before = steps.get(previous);
        for (const flow of leaving(previous, way).filter(follows)) {
          const { near, far } = flow;
          const indirect = before.indirect || flow.kind === "indirect";
          const uncertain = before.uncertain || flow.uncertain;
          arrivals.set(far, (arrivals.get(far) ?? new Set()).add(flow));
          if (steps.has(far)) continue;
          const step = { depth, uncertain, indirect, whole: before.whole || !(near.column && far.column), previous, near };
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
    const { steps, arrivals } = await search(start, way);
    const { steps: direct, arrivals: moved } = await search(start, way, surelyMoves);
    const { steps: certain } = await search(start, way, (flow) => !flow.uncertain);
    const { steps: maybeDirect } = await search(start, way, isDirect);
    const rows = new Map();
    for (const [node, { depth, whole, previous, near }] of steps) {
      if (!depth) continue;
      const flows = [...arrivals.get(node)].sort((a, b) => compare(flowOrder(a), flowOrder(b)));
      const last = flows.filter((flow) => flow.near === near).map((flow) => flow.process.name).sort(compare);
      const before = rows.get(previous) ?? { path: [previous.column ? previous : near], processes: [] };
      rows.set(node, {
        node, depth, whole, flows, uncertain: !certain.has(node), key: node.name.map(fold),
        kind: (certain.has(node) ? direct : maybeDirect).has(node) ? "direct" : "indirect",
        path: [...before.path, node], processes: [...new Set([...before.processes, ...last])],
      });
    }
    const outside = [...rows.values()].filter(({ node }) => column || node.table !== start.table);
    outside.sort((a, b) => a.depth - b.depth || compare(a.key, b.key));
    const flowsOf = (found) => [...found.values()].flatMap((each) => [...each]);
    return { way, start, rows: outside, flows: flowsOf(arrivals), carriers: flowsOf(moved) };
  };
})();
