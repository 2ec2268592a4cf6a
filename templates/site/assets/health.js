// Brings the feeds' ages up to today. Filters the unread code by its text, or by a name that it mentions.
"use strict";

lineage.load("status").then((status) => {
  const { byId, count } = lineage;
  const stale = new Set(status.doubts.filter((doubt) => doubt.state === "stale").map((doubt) => doubt.feed));
  for (const row of byId("feeds").tBodies[0].rows) {
    if (!row.dataset.loaded) continue;
    // As `_age` in site/health.py.
    const hours = Math.floor((Date.now() - Date.parse(row.dataset.loaded.replace(" UTC", "Z").replace(" ", "T"))) / 36e5);
    row.querySelector("time").textContent = hours < 1 ? "under an hour" : hours < 24 ? count(hours, "hour") : count(Math.floor(hours / 24), "day");
    if (stale.has(row.dataset.feed)) Object.assign(row.querySelector(".tag"), { className: "tag unseen", textContent: "stale" });
  }
  byId("as-of").textContent = "Ages are those of the flows that this site shows.";
});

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
