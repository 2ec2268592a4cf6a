// Lists one walk: the origin or the impact of a column, and how far it can be trusted.
"use strict";

lineage.answer = (() => {
  const { element, href, count } = lineage;
  const { dotted } = lineage.names;
  const { processLink, some, showMore } = lineage.panel;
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

  function item({ node, depth, kind, whole, uncertain, path, flows }, { way, start }) {
    const last = flows.filter((flow) => flow.near.table === path.at(-2).table && (kind !== "direct" || flow.kind === kind));
    const told = last.length ? last : flows;
    const distinct = (field) => [...new Set(told.map((flow) => flow[field]).filter(Boolean))];
    const processes = [...new Map(told.map(({ process }) => [process.name, process])).values()].filter((each) => each.name);
    const link = element("a", { href: href(node.table.page, node.column) },
      dotted(node.name.slice(2, 4)), node.column && [".", element("wbr", {}), element("b", {}, node.column)]);
    const via = told.find((flow) => flow.near === path.at(-2)) ?? told[0];
    return element("li", {},
      element("span", { class: "depth", title: count(depth, "step") }, String(depth)),
      element("div", {}, link, " ", place(node) !== place(start) && [element("small", {}, place(node)), " "],
        whole && element("span", { class: "tag" }, node.column ? "through a whole table" : "any column"),
        uncertain && element("span", { class: "tag unseen" }, "uncertain"),
        distinct("transformation").slice(0, 2).map((text) => element("code", {}, text)),
        element("p", { class: "by", title: path.map((each) => dotted(each.name)).join(" > ") },
          `${WORDS[way].via} ${short(via.near)}`, processes.length && " \u00b7 ", some(processes.map(processLink), 4))));
  }

  function group(walk, kind) {
    const rows = walk.rows.filter((row) => row.kind === kind);
    const list = element("ol", { class: "reached" });
    const more = showMore(`${walk.way} ${kind}`, rows, KINDS[kind].first, (row) => list.appendChild(item(row, walk)));
    return rows.length && element("div", { class: kind }, element("h3", {}, KINDS[kind].title), list, more);
  }

  const usersOf = ({ way, start }) => (way === "up" ? start.writers : start.users);

  function users(walk) {
    const found = usersOf(walk);
    return found.length && element("p", { class: "notice used" }, WORDS[walk.way].users, some(found.map(processLink), 10), ".");
  }

  // Why any answer may be short. What was fresh when the site was published does not stay so.
  function doubtsOf({ doubts, published, maxAgeDays }) {
    const days = (Date.now() - Date.parse(published)) / 864e5;
    const old = days > maxAgeDays ? [`This site was published ${count(Math.floor(days), "day")} ago.`] : [];
    return [...old, ...doubts.map((doubt) => doubt.text)];
  }

  // Why the answer about these tables may be short, if it may.
  function reasons(tables, status, anywhere) {
    const [unread, doubts] = [tables.filter((table) => table.unread), doubtsOf(status)];
    const links = unread.map((table) => element("a", { href: `${href(table.page)}#unread` }, table.parts[3]));
    return (unread.length || anywhere || doubts.length) && [
      unread.length ? ["Code that could not be read may use ", some(links, 5), ". "] : anywhere && "Some code chooses its table at run time. ",
      doubts.slice(0, 3).map((doubt) => `${doubt} `), element("a", { href: `${lineage.root}health.html` }, "Health"),
    ];
  }

  function verdict(walk, status) {
    const { way, start, rows } = walk;
    const isResult = way === "up" && (start.column ? start.table.results.has(start.column) : start.table.results.size > 0);
    if (isResult && !rows.length) return element("p", { class: "notice used" }, "It is the result of code, and no table stores it.");
    const empty = !rows.length && !usersOf(walk).length;
    const noun = start.column ? "column" : "table";
    const why = reasons([...new Set([start, ...rows.map((row) => row.node)].map((node) => node.table))], status, empty && start.table.mayBeAny);
    if (!why) {
      const lead = element("b", {}, `${WORDS[way].nothing} ${noun}.`);
      return empty && element("p", { class: "notice clear" }, lead, " Every feed is fresh, and all code that might use it was read.");
    }
    return element("p", { class: "notice unseen" },
      element("b", {}, "We could not see"), empty ? ` ${WORDS[way].unknown} ${noun}. ` : " everything, so this list may be short. ", why);
  }

  function unknown(typed, table, status) {
    const why = reasons([table], status, table.mayBeAny);
    return element("p", { class: `notice ${why ? "unseen" : ""}` },
      element("b", {}, `No column called \u201c${typed}\u201d is known in this table.`), " No definition, flow or code that was read has it. ", why);
  }

  function download({ way, start, rows }, isNamed) {
    const { title } = WORDS[way];
    const button = element("button", { type: "button", "aria-label": `${title} CSV` }, isNamed && `${title} `, "CSV");
    const stem = `${title}-${start.name.slice(3).join("-")}`.replace(/[^\p{L}\p{N}_]+/gu, "-").slice(0, 80).replace(/-$/, "");
    button.addEventListener("click", () => lineage.csv(rows, `${stem}.csv`));
    return rows.length && button;
  }

  function card(walk, status) {
    const { way, start, rows } = walk;
    const { title } = WORDS[way];
    const size = `${count(rows.length, "name")} in ${count(new Set(rows.map((row) => row.node.table)).size, "table")}`;
    return element("section", { class: `card ${way}`, id: title.toLowerCase() },
      element("div", { class: "section-head" },
        element("h2", {}, `${title} of ${start.column || start.name[3]} `, rows.length && element("small", {}, size)), download(walk)),
      verdict(walk, status), users(walk), group(walk, "direct"), group(walk, "indirect"));
  }

  return { card, download, unknown };
})();
