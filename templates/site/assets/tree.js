// The side bar: groups, systems, models and reports, and processes by kind. A branch is made when it is opened.
"use strict";

(() => {
  const { element, byId, href, page, catalog } = lineage;
  const { ORCHESTRATORS } = catalog;
  const tree = byId("tree");
  const isProcess = (entry) => entry.address.startsWith("process");
  const holds = (entry) => entry.address === page || entry.inside.some(holds);
  const onlyRuns = (entry) => (entry.inside.length ? entry.inside.every(onlyRuns) : ORCHESTRATORS.includes(entry.kind));

  function link({ address, kind }, text) {
    const made = element("a", { href: href(address), title: `${text} (${kind})`, class: address.split("-")[0] }, text);
    if (address === page) made.setAttribute("aria-current", "page");
    return made;
  }

  // The page is shown once: in the first branch that holds it.
  let isFound = false;

  function branch(entry, within, opened) {
    const { address, inside } = entry;
    const text = entry.holder === within ? entry.text : catalog.label(entry).title;
    if (!inside.length) return link(entry, text);
    const summary = element("summary", { title: text, class: address.split("-")[0] },
      element("span", {}, text), element("small", {}, inside.length.toLocaleString("en-US")));
    const made = element("details", {}, summary);
    const fill = () => {
      if (made.children.length > 1) return;
      const list = made.appendChild(element("div", {}, address && link(entry, "Overview")));
      list.firstChild?.setAttribute("class", "overview");
      for (const child of [...inside].sort((a, b) => isProcess(a) - isProcess(b))) list.append(branch(child, entry, inside.length === 1 && !opened));
    };
    made.addEventListener("toggle", fill);
    const isHere = !isFound && (entry.kind === "group" ? address === page : holds(entry));
    if (opened || isHere) {
      made.open = true;
      fill();
    }
    isFound ||= isHere;
    return made;
  }

  function section(title, entries, opened) {
    if (entries.length) tree.append(element("h2", {}, title), ...entries.map((entry) => branch(entry, undefined, opened)));
  }

  function byKind(entries) {
    const kinds = new Map();
    for (const entry of entries) {
      const plural = entry.kind === "process" ? "others" : entry.plural;
      const text = plural.startsWith("dbt") ? plural : plural[0].toUpperCase() + plural.slice(1);
      if (!kinds.has(entry.kind)) kinds.set(entry.kind, { text, address: "", inside: [] });
      kinds.get(entry.kind).inside.push(entry);
    }
    return [...kinds.keys()].sort().sort((a, b) => (a === "process") - (b === "process")).map((kind) => kinds.get(kind));
  }

  const centre = () => (tree.scrollTop = (tree.querySelector("[aria-current]")?.offsetTop ?? 0) - tree.clientHeight / 2);

  catalog.read().then(({ all, reporting }) => {
    const systems = all.filter((entry) => entry.kind === "system" && !onlyRuns(entry));
    const few = systems.reduce((sum, system) => sum + system.inside.length, 0) <= 12;
    const processes = all.filter((entry) => isProcess(entry) && !entry.address.includes("#"));
    section("Groups", all.filter((entry) => entry.kind === "group"));
    section("Systems", systems.filter((system) => !reporting.includes(system)), few);
    section("Models and reports", reporting, few);
    section("Jobs and pipelines", byKind(processes.filter((entry) => ORCHESTRATORS.includes(entry.kind))));
    section("Processes", byKind(processes.filter((entry) => !ORCHESTRATORS.includes(entry.kind))));
    centre();
  }, (error) => tree.append(element("p", {}, error.message)));

  // On a phone the tree covers the page, so it gives way to whatever is chosen or searched for.
  function browse(open) {
    document.body.classList.toggle("browsing", open);
    byId("menu").setAttribute("aria-expanded", open);
    if (open) centre();
  }
  byId("menu").addEventListener("click", () => browse(!document.body.classList.contains("browsing")));
  byId("search").addEventListener("focus", () => browse(false));
  tree.addEventListener("click", ({ target }) => target.closest("a") && browse(false));
})();
