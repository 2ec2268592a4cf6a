// What all scripts share. These are plain scripts, as a page on a file share can use neither modules nor fetch.
"use strict";

const lineage = (() => {
  const { root, page } = document.documentElement.dataset;
  const arrived = new Map();
  const asked = new Map();
  const isServed = location.protocol !== "file:";

  function read(name, version) {
    return new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = `${root}data/${name}.js?${version}`;
      script.onload = script.onerror = () => {
        script.remove();
        if (arrived.has(name)) return resolve(arrived.get(name));
        reject(new Error(`The file data/${name}.js could not be read. Reload the page.`));
      };
      document.head.append(script);
    });
  }

  // The data of data/NAME.js, which hands it to `receive`. A browser may keep a file for days, even on
  // Reload. So the status has a new address each time, and all other data a new one with each publication.
  function load(name) {
    if (!asked.has(name)) {
      const version = name === "status" ? Promise.resolve(Date.now()) : publication();
      asked.set(name, version.then((each) => read(name, each)));
      asked.get(name).catch(() => asked.delete(name));
    }
    return asked.get(name);
  }

  const publication = async () => Date.parse((await load("status")).published);

  // A page that came from the cache may be older than its data. It is asked for again, once a publication.
  async function renew() {
    const [{ type, transferSize }] = performance.getEntriesByType("navigation");
    const [key, version] = [`checked ${location.pathname}`, String(await publication())];
    const isChecked = sessionStorage.getItem(key) === version;
    sessionStorage.setItem(key, version);
    if (!isChecked && !transferSize && type !== "reload") location.reload();
    for (const link of document.querySelectorAll(`a[href^="${root}pictures/"]`)) link.search = version;
  }

  // Children that are strings become text, never markup.
  function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children.flat(Infinity).filter(Boolean));
    return made;
  }

  // An address is a page's id, and perhaps a # and a place on that page.
  function href(address, column) {
    const [id, place] = address.split("#");
    const within = column ? `column=${encodeURIComponent(column)}` : place;
    return `${root}pages/${id}.html${within ? `#${within}` : ""}`;
  }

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
  // Where storage is forbidden, the page stays as it came.
  if (isServed) addEventListener("DOMContentLoaded", () => renew().catch(() => {}));
  const receive = (name, data) => arrived.set(name, data);
  return { root, page, load, receive, element, href, count, fragment, byId: (id) => document.getElementById(id) };
})();
