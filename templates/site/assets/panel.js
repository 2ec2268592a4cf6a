// What the cards of a trace share: links to processes and code, and lists that grow on request.
"use strict";

lineage.panel = (() => {
  const { element, href } = lineage;
  const STEP = 500;
  const narrow = matchMedia("(max-width: 640px)");

  const processLink = ({ name, address }) => (address ? element("a", { href: href(address) }, name) : name);
  const placeLink = ({ text, url }) => (url ? element("a", { href: url, rel: "noreferrer" }, text) : text);

  // `a, b and 3 more`.
  function some(items, most) {
    const rest = items.length - most;
    return [items.slice(0, most).map((each, i) => [i && ", ", each]), rest > 0 && ` and ${rest.toLocaleString("en-US")} more`];
  }

  // What Back is to restore is kept with this entry of the history.
  const remembered = () => history.state ?? {};
  const remember = (values) => history.replaceState({ ...remembered(), ...values }, "");

  // Has `add` list the first items, and gives the button for more. `add` returns the element that it made.
  function showMore(key, items, first, add) {
    const button = element("button", { type: "button", class: "more" });
    let shown = 0;
    function extend(most) {
      const added = items.slice(shown, most).map(add);
      shown += added.length;
      button.textContent = `Show more (${(items.length - shown).toLocaleString("en-US")} not shown)`;
      button.hidden = shown === items.length;
      return added;
    }
    button.addEventListener("click", () => {
      const [next] = extend(shown + STEP);
      next.tabIndex = -1;
      next.focus();
      remember({ shown: { ...remembered().shown, [key]: shown } });
    });
    extend(remembered().shown?.[key] ?? first);
    return button;
  }

  return { narrow, processLink, placeLink, some, remembered, remember, showMore };
})();
