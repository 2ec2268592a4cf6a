// The cards of a column itself: how it is made, in the words of writers/tree.py, and the code that uses it.
"use strict";

lineage.made = (() => {
  const { element, href, count } = lineage;
  const { dotted } = lineage.names;
  const { processLink, placeLink, some, showMore } = lineage.panel;
  // Deeper branches are not indented further, and show their level as a number.
  const DEEPEST = 8;
  const LONGEST_EARLIER_STEP = 40;

  // Without the system and database, unless they differ from those of the name that it is read beside.
  function shortName({ name, table }, beside) {
    const usual = name[2] && !table.isReporting ? 2 : 1;
    return dotted(name.slice(name[0] !== beside.name[0] ? 0 : name[1] !== beside.name[1] ? 1 : usual));
  }

  function naming({ role, node, parent, kind, text }, code) {
    const link = element("a", { href: href(node.table.page, node.column) }, shortName(node, parent));
    if (kind === "indirect") return ["steered by ", link, code && [": ", code]];
    if (role === "flow" && parent.table.isVisual) return ["shows ", link, code && [": ", code]];
    const name = [!node.column && "any column of ", link];
    if (role === "input") return [name, code && text.replaceAll("\n", "; ").length <= LONGEST_EARLIER_STEP && [", through ", code]];
    return [code || "copied", " from ", name];
  }

  function words(branch) {
    const { role, node, kind, text, uncertain, repeated } = branch;
    const code = text && element("code", {}, text.replaceAll("\n", "; "));
    if (!node) return [code || "made", repeated ? " (inputs as above)" : !code && " from"];
    if (node === branch.parent && role === "flow" && kind === "direct" && !uncertain) return ["updated from itself: ", code];
    return [uncertain && "(uncertain) ", naming(branch, code), repeated && " (see above)"];
  }

  // A step's name starts with that of its package, which is enough to say who runs a procedure.
  function credit({ process, via, place }) {
    const outer = process.runners.filter((each) => each.name !== process.owner.name).map(processLink);
    const owner = process.owner.address ? process.owner : { ...process.owner, address: process.address };
    const runners = [via && processLink(owner), via && outer.length && " in ", some(outer, 2)];
    const runBy = (via || outer.length) && [", run by ", runners];
    const doer = via ?? process;
    // A script's process is its file, which is said once.
    const isScript = place.file && `/${doer.name}`.endsWith(`/${place.file.replace(/:$/, "")}`);
    if (isScript) return [place.url ? placeLink(place) : processLink({ ...doer, name: place.text }), runBy];
    return [processLink(doer), runBy, " ", element("span", { class: "place" }, placeLink(place))];
  }

  function tree(branches) {
    const lists = [element("ul", { class: "tree" })];
    const items = [];
    const more = showMore("made", branches, lineage.panel.narrow.matches ? 3 : 20, (branch) => {
      const level = Math.min(branch.level, DEEPEST);
      lists.length = level;
      lists[level - 1] ??= items[level - 2].appendChild(element("ul", {}));
      const line = element("div", { class: "branch", "data-level": branch.level },
        element("span", {}, branch.level > DEEPEST && `(${branch.level}) `, branch.alternative && [element("b", {}, branch.alternative), " "], words(branch)),
        branch.process && [" ", element("small", {}, credit(branch))]);
      items[level - 1] = lists[level - 1].appendChild(element("li", {}, line));
      return line;
    });
    return [lists[0], more];
  }

  function explanation({ start, branches, indirect }) {
    const about = [
      start.type && [element("code", {}, start.type), " "], start.description && [start.description, " "],
      start.tags.map((tag) => [element("span", { class: "tag" }, tag), " "]),
    ];
    if (!branches.length && !start.type && !start.description && !start.tags.length) return undefined;
    return element("section", { class: "card whole", id: "explain" },
      element("h2", {}, branches.length ? `How ${start.column} is made` : start.column), element("p", { class: "about" }, about),
      branches.length && tree(branches),
      indirect && element("p", { class: "by" }, `Not shown: ${count(indirect, "indirect flow")}, by joins, filters or conditions. Origin lists them.`));
  }

  function usedBy({ column, usages }) {
    const list = element("ul", { class: "uses" });
    const more = showMore("used", usages, 12, ({ process, uses, places }) => list.appendChild(element("li", {},
      process.name && [processLink(process), " "], element("span", { class: "tag" }, uses), " ",
      element("small", {}, places.map((place, i) => [i && ", ", placeLink(i && place.file === places[i - 1].file && place.line ? { ...place, text: String(place.line) } : place)])))));
    return usages.length && element("section", { class: "card whole", id: "column-users" },
      element("h2", {}, `${column} is used by `, element("small", {}, count(usages.length, "process"))), list, more);
  }

  return { explanation, usedBy };
})();
