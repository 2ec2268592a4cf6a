// The front page's tabs. Without this script, and on paper, all four levels show.
"use strict";

(() => {
  const tabs = [...document.querySelectorAll("#levels a")];
  const panelOf = (tab) => lineage.byId(tab.dataset.panel);

  function choose(chosen) {
    for (const tab of tabs) {
      tab.setAttribute("aria-current", tab === chosen);
      panelOf(tab).classList.toggle("shut", tab !== chosen);
    }
  }

  for (const tab of tabs) {
    tab.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      history.replaceState(null, "", `#${tab.textContent.toLowerCase()}`);
      choose(tab);
    });
  }
  // One box alone says little.
  const telling = tabs.find((tab) => panelOf(tab).querySelectorAll(".box").length > 2);
  choose(tabs.find((tab) => tab.textContent.toLowerCase() === lineage.fragment()) ?? telling ?? tabs[2]);
})();
