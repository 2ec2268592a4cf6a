// The side bar: systems, their databases and tables, and processes. A branch is made when it is opened.
"use strict";

lineage.load("catalog").then(({ systems, processes }) => {
  const { element, byId, href, page } = lineage;
  const MANY = 25;

  // A long list of tables is split by schema. A schema has no page.
  function bySchema(tables) {
    const schemas = new Map();
    for (const [text, id] of tables) {
      const [, schema, table] = text.match(/^(\[(?:[^\]]|\]\])*\]|[^.[][^.]*)\.(.+)$/s) ?? [text, "No schema", text];
      if (!schemas.has(schema)) schemas.set(schema, []);
      schemas.get(schema).push([table, id]);
    }
    return schemas.size > 1 && tables.length > MANY ? [...schemas].map(([schema, inside]) => [schema, "", inside]) : tables;
  }

  const holds = ([, id, children = []]) => id === page || children.some(holds);

  function link([text, id], label = text) {
    const made = element("a", { href: href(id), title: text, class: id.split("-")[0] }, label);
    if (id === page) made.setAttribute("aria-current", "page");
    return made;
  }

  function branch(node, opened) {
    const [text, id, children] = node;
    if (!children) return link(node);
    const summary = element("summary", { title: text, class: id.split("-")[0] },
      element("span", {}, text), element("small", {}, children.length.toLocaleString("en-US")));
    const made = element("details", {}, summary);
    const fill = () => {
      if (made.children.length > 1) return;
      const list = made.appendChild(element("div", {}, id && link(node, "Overview")));
      list.firstChild?.setAttribute("class", "overview");
      for (const child of id.startsWith("database") ? bySchema(children) : children) list.append(branch(child));
    };
    made.addEventListener("toggle", fill);
    if (opened || holds(node)) {
      made.open = true;
      fill();
    }
    return made;
  }

  const few = systems.reduce((sum, system) => sum + system[2].length, 0) <= 8;
  const tree = byId("tree");
  tree.append(element("h2", {}, "Systems"), ...systems.map((system) => branch(system, few)));
  tree.append(element("h2", {}, "Processes"), branch(["All processes", "", processes], processes.length <= 12));
  const centre = () => (tree.scrollTop = (tree.querySelector("[aria-current]")?.offsetTop ?? 0) - tree.clientHeight / 2);
  centre();

  byId("menu").addEventListener("click", () => {
    const open = document.body.classList.toggle("browsing");
    byId("menu").setAttribute("aria-expanded", open);
    centre();
  });
});
