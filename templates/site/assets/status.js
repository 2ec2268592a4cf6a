// Shows on every page what changes from night to night: when it was published, and which feeds are unwell.
"use strict";

lineage.load("status").then((status) => {
  const { element, byId, count } = lineage;
  const notice = (kind, ...content) => byId("alerts").append(element("p", { class: `notice ${kind}` }, ...content));
  byId("published").textContent = `Published ${status.when} by mssql-lineage`;

  const days = Math.floor((Date.now() - Date.parse(status.published)) / 864e5);
  if (days > status.maxAgeDays) notice("unseen", `This site was published ${count(days, "day")} ago, and may be out of date.`);

  const unwell = status.doubts.filter((doubt) => doubt.state !== "unread");
  const kindOf = (doubts) => (doubts.some((doubt) => doubt.state === "failed") ? "failed" : "unseen");
  if (unwell.length) byId("to-health").append(element("span", { class: `tag ${kindOf(unwell)}` }, String(unwell.length)));

  // The front page names its failed feeds itself, and the health page all of them.
  const untold = unwell.filter((doubt) => lineage.page !== "index" || doubt.state !== "failed");
  if (untold.length && lineage.page !== "health") {
    untold.sort((a, b) => (b.state === "failed") - (a.state === "failed"));
    const more = untold.length > 3 ? `${count(untold.length - 3, "more feed")} cannot be relied on. ` : "";
    const link = element("a", { href: `${lineage.root}health.html` }, "Health");
    notice(kindOf(untold), untold.slice(0, 3).map((doubt) => `${doubt.text} `), more, link);
  }
});
