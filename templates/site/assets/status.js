// Shows on every page what holds today: when it was published, and which feeds are unwell or have aged since.
"use strict";

lineage.load("status").then((status) => {
  const { element, byId, count } = lineage;
  const MOST_NAMED = 3;
  const daysSince = (time) => (Date.now() - Date.parse(time)) / 864e5;
  const notice = (kind, ...content) => element("p", { class: `notice ${kind}` }, ...content);
  const toHealth = () => element("a", { href: `${lineage.root}health.html` }, "Health");
  const kindOf = (doubts) => (doubts.some((doubt) => doubt.state === "failed") ? "failed" : "unseen");
  byId("published").textContent = `Published ${status.when} by mssql-lineage`;

  // This script is the first to ask for the status, so a trace sees these doubts too.
  for (const [feed, loaded] of status.fresh) {
    if (daysSince(loaded) <= status.maxAgeDays) continue;
    const text = `The feed \u201c${feed}\u201d is shown as it was ${count(Math.floor(daysSince(loaded)), "day")} ago.`;
    status.doubts.push({ feed, state: "stale", text });
  }
  const unwell = status.doubts.filter((doubt) => doubt.state !== "unread");
  unwell.sort((a, b) => (b.state === "failed") - (a.state === "failed"));
  if (unwell.length) byId("to-health").append(element("span", { class: `tag ${kindOf(unwell)}` }, String(unwell.length)));

  // The page's own notice is replaced, as the page may have come from a cache.
  const alerts = [];
  const days = daysSince(status.published);
  if (days > status.maxAgeDays) {
    alerts.push(notice("unseen", `This site was published ${count(Math.floor(days), "day")} ago, and may be out of date.`));
  }
  // The front page names its failed feeds itself, and the health page all of them.
  const untold = unwell.filter((doubt) => lineage.page !== "index" || doubt.state !== "failed");
  if ((untold.length || status.advice.length) && lineage.page !== "health") {
    const more = untold.length > MOST_NAMED ? [`${count(untold.length - MOST_NAMED, "more feed")} cannot be relied on.`] : [];
    const texts = [...untold.slice(0, MOST_NAMED).map((doubt) => doubt.text), ...more, ...status.advice.slice(0, 1)];
    alerts.push(notice(kindOf(untold), `${texts.join(" ")} `, toHealth()));
  }
  byId("alerts").replaceChildren(...alerts);

  for (const green of unwell.length ? document.querySelectorAll(".notice.clear") : []) {
    const then = green.querySelector("b")?.textContent ?? green.textContent;
    green.classList.replace("clear", "unseen");
    green.replaceChildren(element("b", {}, "We could not see"), ` whether this still holds: \u201c${then}\u201d ${unwell[0].text}`);
    if (lineage.page !== "health") green.append(" ", toHealth());
  }
});
