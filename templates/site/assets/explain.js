// How a column is made, as questions/tree.py finds it for `explain`: each flow once, depth first.
"use strict";

lineage.explain = (() => {
  const { compare, fold } = lineage.names;
  const { read, leaving } = lineage.flows;
  // Between the expressions that a value goes through in turn.
  const STEP = " \u2192 ";
  const lastStep = (text) => text.split(STEP).at(-1);
  const earlierSteps = (text) => text.split(STEP).slice(0, -1).join(STEP);
  const keyOf = (flow) => JSON.stringify([flow.source.name, flow.target.name, flow.process.name, flow.kind]);

  function order({ kind, process, place, node, text }) {
    return [kind, fold(process.name), place.file, place.line, node ? node.name.map(fold) : Array(5).fill(""), text];
  }
  const sorted = (branches) => branches.map((each) => [order(each), each]).sort(([a], [b]) => compare(a, b)).map(([, each]) => each);

  function branchOf(flow, text = flow.transformation) {
    // An expression that calls a function names it already, and stands in the caller.
    const isInText = fold(text).replaceAll("]", "").includes(`${fold(flow.via.name.split(".").at(-1))}(`);
    const via = flow.via.name && !isInText ? flow.via : undefined;
    const { far: node, kind, process, uncertain } = flow;
    return { role: "flow", node, kind, text, process, via, place: via ? flow.viaPlace : flow.place, uncertain };
  }

  // One way in which a column is written, from the branches of its sources.
  function wayOf(branches) {
    const inputs = sorted([...new Map(branches.map((each) => [each.node, each])).values()]);
    const first = inputs.reduce((a, b) => (b.place.line < a.place.line ? b : a));
    if (inputs.length === 1) return first;
    const isAlike = inputs.every((each) => each.text === first.text);
    return {
      ...first, role: "expression", node: undefined, uncertain: false, text: isAlike ? first.text : lastStep(first.text),
      inputs: inputs.map(({ node, text, uncertain }) => ({ role: "input", node, uncertain, text: isAlike ? "" : earlierSteps(text) })),
    };
  }

  // The sources of an expression or mapping go together.
  function waysOf(flows) {
    const groups = new Map();
    for (const flow of flows) {
      for (const text of flow.seen ? flow.transformation.split("\n") : [flow.transformation]) {
        const branch = branchOf(flow, text);
        const key = JSON.stringify([flow.target.name, flow.process.name, branch.via?.name, flow.seen && !text ? flow.source.name : lastStep(text)]);
        if (!groups.has(key)) groups.set(key, []);
        groups.get(key).push(branch);
      }
    }
    return sorted([...groups.values()].map(wayOf));
  }

  function childrenOf(node, flows) {
    const plainly = (some) => sorted(some.map((flow) => branchOf(flow)));
    // A visual shows its fields side by side.
    if (node.table.isVisual) return plainly(flows);
    const ways = waysOf(flows.filter((flow) => flow.kind === "direct"));
    if (node.column && ways.length > 1) ways.forEach((way, i) => (way.alternative = i ? "or" : "either"));
    return [...ways, ...plainly(flows.filter((flow) => flow.kind !== "direct"))];
  }

  // Each flow once, however many feeds state it. Where no value moves into a column, those that decide it.
  function shownFlows(flows, hidden) {
    const distinct = new Map();
    const rank = (flow) => [flow.uncertain, !flow.seen];
    for (const flow of [...flows].sort((a, b) => compare(rank(b), rank(a)))) distinct.set(keyOf(flow), flow);
    const all = [...distinct.values()];
    const direct = all.filter((flow) => flow.kind === "direct");
    const shown = new Set(direct.length ? direct : all.filter((flow) => flow.target.column));
    for (const [key, flow] of distinct) if (!shown.has(flow)) hidden.add(key);
    return [...shown];
  }

  // Each branch has its `level`, and as `parent` the nearest name above it. `indirect` counts what is left out.
  return async (start) => {
    const [listed, hidden, inputSets, branches] = [new Set(), new Set(), new Set(), []];
    const waiting = [{ node: start, level: 0 }];
    while (waiting.length) {
      const branch = waiting.pop();
      const { node, inputs } = branch;
      let children;
      if (node) {
        await read(node.table.page);
        const results = node.table === start.table && node.table.results.get(node.column);
        const flows = shownFlows(results || leaving(node, "up"), hidden);
        const fresh = flows.filter((flow) => !listed.has(keyOf(flow)));
        for (const flow of fresh) listed.add(keyOf(flow));
        branch.repeated = flows.length > 0 && !fresh.length;
        children = childrenOf(node, fresh);
      } else {
        const key = JSON.stringify(inputs.map((each) => each.node.name).sort(compare));
        branch.repeated = inputSets.has(key);
        inputSets.add(key);
        children = branch.repeated ? [] : inputs;
      }
      branches.push(branch);
      for (const child of [...children].reverse()) waiting.push({ ...child, level: branch.level + 1, parent: node ?? branch.parent });
    }
    return { start, branches: branches.slice(1), indirect: hidden.size };
  };
})();
