// All that has a page, as site/search_data.py lists it. An entry comes after the one that holds it.
"use strict";

lineage.catalog = (() => {
  const { dotted } = lineage.names;
  const ORCHESTRATORS = ["job", "package", "pipeline"];
  let entries;

  function unpack({ kinds, entries: [texts, kindNumbers, holders, addresses], groups, reporting }) {
    const all = [];
    for (let number = 0; number < texts.length; number++) {
      const [kind, plural] = kinds[kindNumbers[number]];
      const holder = all[holders[number]];
      const entry = { number, text: texts[number], kind, plural, holder, address: addresses[number], inside: [] };
      holder?.inside.push(entry);
      all.push(entry);
    }
    for (const [group, members] of groups) all[group].inside = members.map((each) => all[each]);
    return { all, kinds, reporting: reporting.map((each) => all[each]) };
  }

  // A name is shown with its schema, and its place is all above that.
  function label({ text, kind, holder }) {
    const inSchema = holder?.kind === "schema" && !ORCHESTRATORS.includes(kind);
    const above = [];
    for (let each = inSchema ? holder.holder : holder; each; each = each.holder) above.unshift(each.text);
    return { title: inSchema ? dotted([holder.text, text]) : text, place: above.join(" \u203a ") };
  }

  async function read() {
    const data = await lineage.load("catalog");
    return (entries ??= unpack(data));
  }

  return { read, label, ORCHESTRATORS };
})();
