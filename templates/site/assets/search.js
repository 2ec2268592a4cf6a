// The search box: answers as you type, and works by keyboard.
"use strict";

(() => {
  const { element, byId, count } = lineage;
  const [box, list] = [byId("search"), byId("results")];
  const NOTHING = "Nothing that is loaded has that name, description or tag.";
  let finder;
  let chosen = 0;
  const options = () => [...list.querySelectorAll("a")];
  const ready = () => (finder ??= lineage.finder());

  function open(shown) {
    list.hidden = !shown;
    box.setAttribute("aria-expanded", shown);
    if (!shown) box.removeAttribute("aria-activedescendant");
  }

  function choose(number) {
    const all = options();
    if (!all.length) return box.removeAttribute("aria-activedescendant");
    chosen = (number + all.length) % all.length;
    all.forEach((each, i) => each.setAttribute("aria-selected", i === chosen));
    box.setAttribute("aria-activedescendant", all[chosen].id);
    if (chosen) all[chosen].scrollIntoView({ block: "nearest" });
    else list.scrollTop = 0;
  }

  function option({ kind, text, place, href, about }, number) {
    return element("a", { href, id: `result-${number}`, role: "option", tabindex: -1 },
      element("span", {}, element("b", {}, text), element("small", {}, place), about && element("small", { class: "about" }, about)),
      element("span", { class: `tag ${kind === "unread" ? "unseen" : ""}` }, kind));
  }

  function show(found, remark, number = 0) {
    list.replaceChildren(...found.map(option), remark ? element("p", { role: "option", "aria-disabled": true }, remark) : "");
    open(document.activeElement === box);
    choose(number);
  }

  async function answer() {
    try {
      const { search, lacksDescriptions, readDescriptions } = await ready();
      const typed = box.value;
      if (!typed.trim()) return open(false);
      const offer = (none, number) => {
        const { found, hidden } = search(typed);
        show(found, hidden ? `${count(hidden, "more result")}. Add a word to narrow them.` : !found.length && none, number);
      };
      if (!lacksDescriptions(typed)) return offer(NOTHING);
      offer("Searching descriptions\u2026");
      await readDescriptions();
      if (box.value === typed) offer(NOTHING, chosen);
    } catch (error) {
      finder = undefined;
      show([], error.message);
    }
  }

  // The names are read while the page is, so that the first letter does not wait for them.
  ready().catch(() => (finder = undefined));
  box.addEventListener("focus", answer);
  box.addEventListener("input", answer);
  box.addEventListener("blur", () => open(false));
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", () => box.blur());
  box.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      choose(chosen + step);
    } else if (event.key === "Escape") {
      box.blur();
    } else if (event.key === "Enter" && !event.isComposing) {
      // A quick typist gets here before the names do.
      if (list.hidden || !options().length) await answer();
      if (!list.hidden) options()[chosen]?.click();
    }
  });
  addEventListener("keydown", (event) => {
    const typing = event.target.matches("input, select");
    if ((event.key === "/" && !typing) || (event.key === "k" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      box.select();
      box.focus();
    }
  });
})();
