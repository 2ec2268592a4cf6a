// Reads the data of tables, as site/trace_data.py writes it. Each table and name is one object, and so a key.
"use strict";

lineage.flows = (() => {
  const tables = new Map();

  function tableOf(parts, page, flags) {
    if (!tables.has(page)) {
      const kinds = { isReporting: Boolean(flags & 1), isVisual: Boolean(flags & 2), isRead: Boolean(flags & 4) };
      tables.set(page, { parts, page, ...kinds, nodes: new Map(), up: new Map(), down: new Map(), results: new Map() });
    }
    return tables.get(page);
  }

  function nodeOf(table, column) {
    if (!table.nodes.has(column)) {
      table.nodes.set(column, { table, column, name: [...table.parts, column], tags: [], usages: [], writers: [], users: [] });
    }
    return table.nodes.get(column);
  }

  function unpack(data) {
    const text = (number = 0) => data.texts[number];
    const named = data.tables.map((row) => tableOf(row.slice(0, 4).map((each) => text(each)), row[4], row[5]));
    const [table] = named;
    const node = (column) => nodeOf(table, text(column));
    const processes = data.processes.map(([name, address]) => ({ name, address }));
    processes.forEach((process, i) => {
      process.runners = data.processes[i].slice(2).map((each) => processes[each]);
      process.owner = processes.find((each) => each.name === process.name.split(" / ")[0]) ?? process;
    });
    const placeOf = ([file, line = 0, url, within] = []) =>
      ({ file: text(file), line, text: text(file) + (line || ""), url: text(url) + text(within) });

    for (const way of ["up", "down", "results"]) {
      for (const [column, other = 0, farColumn, process = 0, flags, seen, transformation, notes, place, via = 0, viaPlace] of data[way] ?? []) {
        const [near, far] = [node(column), nodeOf(named[other], text(farColumn))];
        const [source, target] = way === "down" ? [near, far] : [far, near];
        if (!table[way].has(near.column)) table[way].set(near.column, []);
        table[way].get(near.column).push({
          near, far, source, target, process: processes[process], kind: flags & 1 ? "indirect" : "direct", uncertain: Boolean(flags & 2),
          seen: text(seen), transformation: text(transformation), notes: text(notes),
          place: placeOf(place), via: processes[via], viaPlace: placeOf(viaPlace),
        });
      }
    }
    for (const [column, type, description, ...tags] of data.definitions ?? []) {
      Object.assign(node(column), { type: text(type), description: text(description), tags: tags.map((each) => text(each)) });
    }
    for (const [column, process, uses, ...places] of data.usages ?? []) {
      node(column).usages.push({ process: processes[process], uses: text(uses), places: places.map(placeOf) });
    }
    for (const role of ["writers", "users"]) {
      for (const [column, ...found] of data[role] ?? []) node(column)[role] = found.map((each) => processes[each]);
    }
    return Object.assign(table, { unread: data.unread, mayBeAny: data.mayBeAny, isRead: true });
  }

  // A table with no flows has no file, and counts as read.
  async function read(page) {
    if (tables.get(page)?.isRead) return tables.get(page);
    const data = await lineage.load(page);
    return tables.get(page)?.isRead ? tables.get(page) : unpack(data);
  }

  // A column leads on by its own flows and its table's; a whole table by those of each column.
  function leaving({ table, column }, way) {
    return (column ? [column, ""] : [...table[way].keys()]).flatMap((each) => table[way].get(each) ?? []);
  }

  return { read, nodeOf, leaving };
})();
