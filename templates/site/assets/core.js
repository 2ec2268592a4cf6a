// What all scripts share. These are plain scripts, as a page on a file share can use neither modules nor fetch.
"use strict";

const lineage = (() => {
  const { root, page } = document.documentElement.dataset;
  const arrived = new Map();
  const asked = new Map();

  // The data of data/NAME.js, which hands it to `receive`.
  function load(name) {
    if (!asked.has(name)) {
      asked.set(name, new Promise((resolve, reject) => {
        const script = document.createElement("script");
        script.src = `${root}data/${name}.js`;
        script.onload = script.onerror = () => {
          script.remove();
          if (arrived.has(name)) return resolve(arrived.get(name));
          asked.delete(name);
          reject(new Error(`The file data/${name}.js could not be read. Reload the page.`));
        };
        document.head.append(script);
      }));
    }
    return asked.get(name);
  }

  // Children that are strings become text, never markup.
  function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children.flat().filter(Boolean));
    return made;
  }

  const href = (id, column) => `${root}pages/${id}.html${column ? `#column=${encodeURIComponent(column)}` : ""}`;

  function count(number, noun) {
    return `${number.toLocaleString("en-US")} ${noun}${number === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
  }

  // What follows the #, as text. A link that was cut short may not decode.
  function fragment() {
    try {
      return decodeURIComponent(location.hash.slice(1));
    } catch {
      return location.hash.slice(1);
    }
  }

  // Paper cannot be clicked open.
  addEventListener("beforeprint", () => {
    for (const each of document.querySelectorAll("main details")) each.open = true;
  });
  document.documentElement.classList.add("scripted");
  const receive = (name, data) => arrived.set(name, data);
  return { root, page, load, receive, element, href, count, fragment, byId: (id) => document.getElementById(id) };
})();
