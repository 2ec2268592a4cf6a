// A name is [system, database, schema, table, column]. These follow model/names.py.
"use strict";

lineage.names = (() => {
  const quote = (part) => (part.includes(".") || part.startsWith("[") ? `[${part.replaceAll("]", "]]")}]` : part);
  const unquote = (part) => (part.startsWith("[") ? part.slice(1, -1).replaceAll("]]", "]") : part);
  const dotted = (name) => name.filter(Boolean).map(quote).join(".");

  // As `displayable` in r/text.R.
  const drawn = (name) => dotted(name)
    .replace(/[\t\r\n]+/g, " ")
    .replace(/[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufdd0-\ufdef\ufffe\uffff]/g, "\ufffd");

  // As `fold` in model/names.py. Python's casefold keeps a dotless i apart from i.
  const fold = (text) => (/[^\0-\x7f]/.test(text)
    ? text.trim().replaceAll("\xa0", " ").normalize("NFD").toLowerCase()
      .replace(/[^\u0131]+/g, (run) => run.toUpperCase().toLowerCase()).replaceAll("\u03c2", "\u03c3").normalize("NFC")
    : text.trim().toLowerCase());

  // For what people type: also without accents, and with one i for the four of Turkish.
  const plain = (text) => (/[^\0-\x7f]/.test(text)
    ? fold(text).normalize("NFD").replace(/[\u0300-\u036f]/g, "").replaceAll("\u0131", "i").normalize("NFC")
    : fold(text));

  // Orders text by code point, and lists by their items, as Python does.
  function compare(a, b) {
    if (a === b) return 0;
    if (Array.isArray(a)) {
      for (let i = 0; i < a.length; i++) {
        const order = compare(a[i], b[i]);
        if (order) return order;
      }
      return 0;
    }
    if (typeof a !== "string") return a - b;
    let i = 0;
    while (a.charCodeAt(i) === b.charCodeAt(i)) i++;
    return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
  }

  // As `mark_of` in site/health.py: the low bits of a CRC-32.
  function mark(word) {
    let sum = -1;
    for (const byte of new TextEncoder().encode(fold(word))) {
      sum ^= byte;
      for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
    }
    return ~sum & 0xffffff;
  }

  // The last part of a typed name.
  const lastPart = (typed) => unquote(typed.trim().match(/\[(?:[^\]]|\]\])*\]$|[^.]*$/)[0]);

  return { dotted, unquote, drawn, fold, plain, compare, mark, lastPart };
})();
