// Finds names. Each typed word must be somewhere in the full name, and one of them in its last part.
"use strict";

lineage.finder = async () => {
  const { fold, mark, lastPart } = lineage.names;
  const [catalog, columns, unread] = await Promise.all(["catalog", "columns", "unread"].map(lineage.load));
  const MOST = 40;
  const words = (text) => fold(text).split(/[\s.[\]]+/).filter(Boolean);
  const entry = (kind, text, place, id, own = text) =>
    ({ kind, text, place, id, own: words(own).join(" "), full: fold(`${place} ${text}`) });

  const tables = [];
  const others = catalog.processes.map(([text, id]) => entry("process", text, "", id));
  for (const [system, id, databases] of catalog.systems) {
    others.push(entry("system", system, "", id));
    for (const [database, id, inside] of databases) {
      others.push(entry("database", database, system, id));
      for (const [text, id] of inside) tables.push(entry("table", text, `${system} \u203a ${database}`, id, lastPart(text)));
    }
  }
  const named = [...tables, ...others];
  const known = new Set(catalog.processes.map(([text]) => fold(text)));
  for (const text of unread.processes.filter((each) => !known.has(fold(each)))) {
    named.push(entry("unread", text, "", ""));
  }
  const columnNames = columns.map(([text]) => words(text).join(" "));
  const marks = new Set(unread.marks);

  return (typed) => {
    const wanted = words(typed);
    const phrase = wanted.join(" ");
    // The whole name, then its start, then any part; and within each, the name that has most of the words.
    const rank = (own) => {
      if (own === phrase || phrase.endsWith(` ${own}`)) return own === phrase ? 0 : 1;
      if (own.startsWith(phrase)) return 2;
      return wanted.every((word) => own.includes(word)) ? 3 : 4;
    };
    const ranks = [[], [], [], [], []];
    let total = 0;
    for (const each of named) {
      if (!wanted.every((word) => each.full.includes(word))) continue;
      if (!wanted.some((word) => each.full.includes(word, each.full.length - each.text.length - 1))) continue;
      total++;
      ranks[rank(each.own)].push(each);
    }
    columnNames.forEach((own, number) => {
      const rest = wanted.filter((word) => !own.includes(word));
      if (rest.length === wanted.length) return;
      const [column, homes] = columns[number];
      const list = ranks[rank(own)];
      for (const home of homes) {
        const table = tables[home];
        if (!rest.every((word) => table.full.includes(word))) continue;
        total++;
        if (list.length < MOST) list.push({ kind: "column", text: column, place: `${table.place} \u203a ${table.text}`, id: table.id, column });
      }
    });
    const found = ranks.flat().slice(0, MOST);
    const shown = found.length;
    const last = lastPart(typed);
    if (last && marks.has(mark(last))) {
      const hint = { kind: "unread", text: last, place: "Code that could not be read mentions this", id: "" };
      found.splice(ranks[0].length + ranks[1].length, 0, hint);
    }
    return { found, hidden: total - shown };
  };
};
