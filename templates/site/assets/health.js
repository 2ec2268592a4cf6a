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
  const { byId, count, element, names } = lineage;
  const MOST_SHOWN = 200;
  const box = byId("filter");
  if (!box) return;
  let loading;

  const read = ({ texts, rows }) => {
    const folded = texts.map(names.fold);
    return rows.map((row) => ({ texts: row.slice(0, 6).map((at) => texts[at]), folded: row.slice(0, 4).map((at) => folded[at]), marks: row[6] }));
  };
  const linked = (text, href) => (href ? element("a", { href }, text) : text);
  const rowOf = ({ texts: [feed, where, process, cause, page, url] }) => element("tr", {},
    element("td", {}, element("b", {}, linked(process, page)), element("p", { class: "by" }, linked(where, url))),
    element("td", {}, cause), element("td", { "data-label": "Feed" }, feed));

  async function filter() {
    let all;
    try {
      all = await (loading ??= lineage.load("problems").then(read));
    } catch (error) {
      loading = null;
      byId("summary").textContent = error.message;
      return;
    }
    const [text, mark] = [names.fold(box.value), names.mark(names.lastPart(box.value))];
    const found = text ? all.filter((each) => each.marks.includes(mark) || each.folded.some((part) => part.includes(text))) : [];
    byId("unread").tBodies[0].replaceChildren(...found.slice(0, MOST_SHOWN).map(rowOf));
    byId("unread").hidden = !found.length;
    byId("causes").hidden = Boolean(text);
    byId("summary").textContent = text && [
      `${found.length.toLocaleString("en-US")} of ${count(all.length, "piece")} ${found.length === 1 ? "mentions" : "mention"} \u201c${box.value}\u201d.`,
      found.length ? " Such code may read or write it." : "",
      found.length > MOST_SHOWN ? ` The first ${MOST_SHOWN} are listed.` : "",
    ].join("");
  }

  async function follow() {
    if (!lineage.fragment().startsWith("unread=")) return;
    box.value = lineage.fragment().slice("unread=".length);
    await filter();
    box.scrollIntoView({ block: "center" });
  }

  box.addEventListener("input", filter);
  addEventListener("hashchange", follow);
  follow();
})();
