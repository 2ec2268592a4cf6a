// Filters the unread code by its text, or by a name that it mentions.
"use strict";

(() => {
  const { byId, count, names } = lineage;
  const box = byId("filter");
  if (!box) return;
  const rows = [...byId("unread").tBodies[0].rows];

  function filter() {
    const [text, mark] = [names.fold(box.value), String(names.mark(names.lastPart(box.value)))];
    for (const row of rows) {
      row.hidden = !(names.fold(row.textContent).includes(text) || row.dataset.marks.split(" ").includes(mark));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    byId("summary").textContent = text
      ? `${shown} of ${count(rows.length, "piece")} ${shown === 1 ? "mentions" : "mention"} \u201c${box.value}\u201d. Such code may read or write it.`
      : "";
  }

  function follow() {
    if (!lineage.fragment().startsWith("unread=")) return;
    box.value = lineage.fragment().slice("unread=".length);
    filter();
    box.scrollIntoView({ block: "center" });
  }

  box.addEventListener("input", filter);
  addEventListener("hashchange", follow);
  follow();
})();
