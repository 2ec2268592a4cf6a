// Lists one walk: the origin or the impact of a column, and how far it can be trusted.
"use strict";

lineage.answer = (() => {
  const { element, href, count } = lineage;
  const { dotted } = lineage.names;
  const STEP = 500;
  const KINDS = {
    direct: { title: "Direct: the value moves", first: 20 },
    indirect: { title: "Indirect: by a join, filter or condition", first: 5 },
  };
  const WORDS = {
    up: { title: "Origin", nothing: "Nothing feeds this", unknown: "whether anything feeds this", via: "to", users: "Written by code, with no value from a known column: " },
    down: { title: "Impact", nothing: "Nothing depends on this", unknown: "whether anything depends on this", via: "from", users: "Code that moves none of its data uses it: " },
  };
  const short = (node) => dotted(node.name.slice(2));
  const place = (node) => node.name.slice(0, 2).join(" \u203a ");

  function item({ node, depth, kind, whole, path, flows }, { way, start }) {
    const last = flows.filter((flow) => flow.near.table === path.at(-2).table && (kind !== "direct" || flow.kind === kind));
    const told = last.length ? last : flows;
    const distinct = (field) => [...new Set(told.map((flow) => flow[field]).filter(Boolean))];
    const processes = distinct("process");
    const link = element("a", { href: href(node.table.page, node.column) },
      dotted(node.name.slice(2, 4)), node.column && [".", element("wbr", {}), element("b", {}, node.column)]);
    const via = told.find((flow) => flow.near === path.at(-2)) ?? told[0];
    return element("li", {},
      element("span", { class: "depth", title: count(depth, "step") }, String(depth)),
      element("div", {}, link, " ", place(node) !== place(start) && [element("small", {}, place(node)), " "],
        whole && element("span", { class: "tag" }, node.column ? "through a whole table" : "any column"),
        distinct("transformation").slice(0, 2).map((text) => element("code", {}, text)),
        element("p", { class: "by", title: path.map((each) => dotted(each.name)).join(" > ") },
          `${WORDS[way].via} ${short(via.near)} \u00b7 ${processes.slice(0, 2).join(", ")}`,
          processes.length > 2 && ` and ${processes.length - 2} more`)));
  }

  function group(walk, kind) {
    const rows = walk.rows.filter((row) => row.kind === kind);
    const list = element("ol", { class: "reached" });
    const more = element("button", { type: "button", class: "more" });
    const extend = (most) => {
      list.append(...rows.slice(list.children.length, list.children.length + most).map((row) => item(row, walk)));
      more.textContent = `Show more (${(rows.length - list.children.length).toLocaleString("en-US")} not shown)`;
      more.hidden = list.children.length === rows.length;
    };
    more.addEventListener("click", () => extend(STEP));
    extend(KINDS[kind].first);
    return rows.length && element("div", { class: kind }, element("h3", {}, KINDS[kind].title), list, more);
  }

  const usersOf = ({ way, start }) => start.table.users.find((each) => each[0] === way && each[1] === start.column)?.[2] ?? [];

  function users(walk) {
    const names = usersOf(walk);
    return names.length && element("p", { class: "notice used" }, WORDS[walk.way].users,
      element("b", {}, names.slice(0, 10).join(", ")), names.length > 10 ? ` and ${names.length - 10} more.` : ".");
  }

  function verdict(walk, doubts) {
    const { way, start, rows } = walk;
    const empty = !rows.length && !usersOf(walk).length;
    const noun = start.column ? "column" : "table";
    const unread = [...new Set([start, ...rows.map((row) => row.node)].map((node) => node.table))].filter((table) => table.unread);
    const anywhere = empty && !unread.length && start.table.mayBeAny;
    if (!unread.length && !anywhere && !doubts.length) {
      const lead = element("b", {}, `${WORDS[way].nothing} ${noun}.`);
      return empty && element("p", { class: "notice clear" }, lead, " Every feed is fresh, and all code that might use it was read.");
    }
    const tables = unread.slice(0, 5).flatMap((table, i) => [i && ", ", element("a", { href: `${href(table.page)}#unread` }, table.parts[3])]);
    return element("p", { class: "notice unseen" },
      element("b", {}, "We could not see"), empty ? ` ${WORDS[way].unknown} ${noun}. ` : " everything, so this list may be short. ",
      anywhere && "Some code chooses its table at run time. ",
      unread.length && ["Code that could not be read may use ", ...tables, unread.length > 5 ? ` and ${unread.length - 5} more. ` : ". "],
      doubts.slice(0, 3).map((doubt) => `${doubt.text} `), element("a", { href: `${lineage.root}health.html` }, "Health"));
  }

  return (walk, doubts) => {
    const { way, start, rows } = walk;
    const { title } = WORDS[way];
    const download = element("button", { type: "button", "aria-label": `Download the ${title.toLowerCase()} as CSV` }, "CSV");
    const stem = `${title}-${start.name.slice(3).join("-")}`.replace(/[^\p{L}\p{N}_]+/gu, "-").slice(0, 80).replace(/-$/, "");
    download.addEventListener("click", () => lineage.csv(rows, `${stem}.csv`));
    const size = `${count(rows.length, "name")} in ${count(new Set(rows.map((row) => row.node.table)).size, "table")}`;
    return element("section", { class: `card ${way}`, id: title.toLowerCase() },
      element("div", { class: "section-head" },
        element("h2", {}, `${title} of ${start.column || start.name[3]} `, rows.length && element("small", {}, size)), rows.length && download),
      verdict(walk, doubts), users(walk), group(walk, "direct"), group(walk, "indirect"));
  };
})();
