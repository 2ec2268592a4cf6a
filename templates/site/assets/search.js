// The search box: answers as you type, and works by keyboard.
"use strict";

(() => {
  const { element, byId, count } = lineage;
  const [box, list] = [byId("search"), byId("results")];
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
    if (!all.length) return;
    chosen = (number + all.length) % all.length;
    all.forEach((each, i) => each.setAttribute("aria-selected", i === chosen));
    box.setAttribute("aria-activedescendant", all[chosen].id);
    all[chosen].scrollIntoView({ block: "nearest" });
  }

  function option({ kind, text, place, id, column }, number) {
    const href = id ? lineage.href(id, column) : `${lineage.root}health.html#unread=${encodeURIComponent(text)}`;
    return element("a", { href, id: `result-${number}`, role: "option", tabindex: -1 },
      element("span", {}, element("b", {}, text), element("small", {}, place)),
      element("span", { class: `tag ${id ? "" : "unseen"}` }, kind));
  }

  async function answer() {
    try {
      const find = await ready();
      if (!box.value.trim()) return open(false);
      const { found, hidden } = find(box.value);
      const remark = hidden ? `${count(hidden, "more result")}. Add a word to narrow them.` : !found.length && "Nothing has that name.";
      list.replaceChildren(...found.map(option), remark ? element("p", {}, remark) : "");
    } catch (error) {
      finder = undefined;
      list.replaceChildren(element("p", {}, error.message));
    }
    open(document.activeElement === box);
    choose(0);
  }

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
      if (list.hidden) await answer();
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
