// A table's page. The chosen column is in the address, as #column=NAME, so that a link shares it.
"use strict";

(() => {
  const { byId, element, count, page } = lineage;
  const { fold } = lineage.names;
  const [select, panel] = [byId("column"), byId("answer")];
  const rows = [...byId("columns").tBodies[0].rows];
  const columns = rows.map((row) => row.dataset.column).filter(Boolean);
  let turn = 0;

  function show(walks, content, summary) {
    lineage.highlight(walks);
    panel.replaceChildren(...content);
    panel.hidden = byId("clear").hidden = !content.length;
    byId("share").hidden = !walks.length;
    byId("summary").textContent = summary;
  }

  async function follow(event) {
    const [mine, asked] = [++turn, lineage.fragment()];
    const typed = asked.startsWith("column=") ? asked.slice("column=".length) : undefined;
    const find = (same) => columns.find((each) => same(each) === same(typed));
    // The picture writes odd characters in its own way, and a name's case may change.
    const column = typed ? find(String) ?? find(fold) ?? find((text) => lineage.names.drawn([text])) : asked === "table" ? "" : undefined;
    select.selectedIndex = column === undefined ? 0 : columns.indexOf(column) + 2;
    for (const row of rows) row.classList.toggle("chosen", row.dataset.column === column);
    const fault = (text) => show([], [element("p", { class: "notice unseen" }, text)], text);
    if (column === undefined) return typed ? fault(`No known flow uses a column called \u201c${typed}\u201d in this table.`) : show([], [], "");
    byId("summary").textContent = "Following the flows\u2026";
    if (event) select.parentNode.scrollIntoView({ block: "nearest" });
    try {
      const [status, ...walks] = await Promise.all([lineage.load("status"), ...["up", "down"].map((way) => lineage.walk(page, column, way))]);
      const summary = `${count(walks[0].rows.length, "name")} upstream, ${walks[1].rows.length.toLocaleString("en-US")} downstream`;
      if (mine === turn) show(walks, walks.map((walk) => lineage.answer(walk, status.doubts)), summary);
    } catch (error) {
      if (mine === turn) fault(error.message);
    }
  }

  function go(fragment) {
    history.pushState(null, "", fragment ? `#${fragment}` : location.href.split("#")[0]);
    follow();
  }

  select.addEventListener("change", () => {
    go(["", "table"][select.selectedIndex] ?? `column=${encodeURIComponent(columns[select.selectedIndex - 2])}`);
  });
  byId("clear").addEventListener("click", () => {
    go("");
    select.focus();
  });
  byId("share").addEventListener("click", async () => {
    // A page on plain http has no clipboard.
    try {
      await navigator.clipboard.writeText(location.href);
      byId("summary").textContent = "The link is copied.";
    } catch {
      prompt("Copy this link:", location.href);
    }
  });
  byId("filter").addEventListener("input", ({ target }) => {
    for (const row of rows) row.hidden = !fold(row.dataset.column).includes(fold(target.value));
  });
  addEventListener("hashchange", follow);
  follow();
})();
