// A table's page. The chosen column is in the address, as #column=NAME, so that a link shares it.
"use strict";

(() => {
  const { byId, element, count, page, answer, made } = lineage;
  const { fold, plain, drawn } = lineage.names;
  const { narrow, remembered, remember } = lineage.panel;
  const [select, panel, filter] = [byId("column"), byId("answer"), byId("filter")];
  if (!select) return;
  const rows = [...document.querySelectorAll("#columns [data-column]")];
  const columns = rows.map((row) => row.dataset.column).filter(Boolean);
  const jumps = select.parentNode.appendChild(element("nav", { id: "jumps", "aria-label": "This trace" }));
  const isTrace = (fragment) => fragment === "table" || fragment.startsWith("column=");
  let turn = 0;

  function show(walks, content, summary, shortcuts = []) {
    lineage.highlight(walks);
    panel.replaceChildren(...content.filter(Boolean));
    jumps.replaceChildren(...shortcuts.flat().filter(Boolean));
    panel.hidden = byId("clear").hidden = !content.length;
    byId("share").hidden = jumps.hidden = !walks.length;
    byId("summary").textContent = summary;
  }

  async function trace(column) {
    const [status, ...walks] = await Promise.all([lineage.load("status"), ...["up", "down"].map((way) => lineage.walk(page, column, way))]);
    const tree = column && await lineage.explain(walks[0].start);
    return () => {
      const [explanation, users] = column ? [made.explanation(tree), made.usedBy(tree.start)] : [];
      const jump = (id, label) => element("a", { href: `#${id}`, class: "button" }, label);
      show(walks, [explanation, ...walks.map((walk) => answer.card(walk, status)), users],
        `${count(walks[0].rows.length, "name")} upstream, ${walks[1].rows.length.toLocaleString("en-US")} downstream`,
        [jump("origin", "Origin"), jump("impact", "Impact"), users && jump(users.id, "Used by"), walks.map((walk) => answer.download(walk, true))]);
    };
  }

  async function unknown(typed) {
    const [status, table] = await Promise.all([lineage.load("status"), lineage.flows.read(page)]);
    return () => show([], [answer.unknown(typed, table, status)], "No such column is known.");
  }

  async function follow() {
    const [mine, asked] = [++turn, lineage.fragment()];
    const typed = asked.startsWith("column=") ? asked.slice("column=".length) : undefined;
    const find = (same) => columns.find((each) => same(each) === same(typed));
    // The picture writes odd characters in its own way, and a name's case may change.
    const column = typed ? find(String) ?? find(fold) ?? find((text) => drawn([text])) : asked === "table" ? "" : undefined;
    select.selectedIndex = column === undefined ? 0 : columns.indexOf(column) + 2;
    for (const row of rows) row.classList.toggle("chosen", row.dataset.column === column);
    if (column === undefined && !typed) return show([], [], "");
    byId("summary").textContent = "Following the flows\u2026";
    try {
      const finish = await (column === undefined ? unknown(typed) : trace(column));
      if (mine === turn) finish();
    } catch (error) {
      if (mine === turn) show([], [element("p", { class: "notice unseen" }, error.message)], error.message);
    }
  }

  function applyFilter() {
    if (!filter) return;
    const typed = plain(filter.value);
    for (const row of rows) row.hidden = !plain(row.dataset.column).includes(typed);
    unmatched.textContent = typed && rows.every((row) => row.hidden) ? `No column has \u201c${filter.value}\u201d in its name.` : "";
    remember({ filter: filter.value });
  }

  function toTrace() {
    select.parentNode.scrollIntoView({ block: "start" });
    select.focus({ preventScroll: true });
  }

  // An entry of the history that has no state yet is new. Any other is met again, by Back, Forward or Reload.
  async function arrive(event) {
    const { filter: typed, top } = remembered();
    if (event && !history.state && isTrace(lineage.fragment())) toTrace();
    if (filter && typed !== undefined) filter.value = typed;
    remember({});
    applyFilter();
    await follow();
    if (top !== undefined) scrollTo(0, top);
  }

  function go(fragment, isPassing) {
    history[isPassing ? "replaceState" : "pushState"]({ filter: filter?.value }, "", fragment ? `#${fragment}` : location.href.split("#")[0]);
    follow();
  }

  // The address has room for one thing, so a link within the page goes there and leaves the address alone.
  function keepTrace(event) {
    const link = event.target.closest("a[href]");
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    remember({ top: scrollY });
    const to = new URL(link.getAttribute("href"), location.href);
    if (to.href.split("#")[0] !== location.href.split("#")[0] || !isTrace(lineage.fragment())) return;
    if (isTrace(to.hash.slice(1)) && to.hash !== location.hash) return;
    event.preventDefault();
    if (isTrace(to.hash.slice(1))) return toTrace();
    const target = byId(to.hash.slice(1)) ?? byId("main");
    target.closest("details")?.setAttribute("open", "");
    if (target.tabIndex < 0) target.tabIndex = -1;
    target.scrollIntoView();
    target.focus({ preventScroll: true });
  }

  let isByKey = false;
  select.addEventListener("keydown", () => (isByKey = true));
  select.addEventListener("pointerdown", () => (isByKey = false));
  select.addEventListener("change", () => {
    go(["", "table"][select.selectedIndex] ?? `column=${encodeURIComponent(columns[select.selectedIndex - 2])}`, isByKey);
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

  const unmatched = element("p", { id: "unmatched", class: "quiet", role: "status" });
  byId("columns")?.after(unmatched);
  // The history restores these. A browser's own way does so later, and tells no script.
  for (const control of [select, filter]) control?.setAttribute("autocomplete", "off");
  filter?.addEventListener("input", applyFilter);

  // On a phone a picture fills the screen, so the answer comes before it.
  const slot = panel.parentNode.insertBefore(new Text(), panel);
  const placePanel = () => (narrow.matches ? select.parentNode : slot).after(panel);
  narrow.addEventListener("change", placePanel);
  placePanel();

  addEventListener("click", keepTrace);
  addEventListener("hashchange", arrive);
  arrive();
})();
