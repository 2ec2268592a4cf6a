// Finds names. Each typed word must be somewhere in the full name, and one of them in its last part.
// After those come the things that have the words in their description or tags.
"use strict";

lineage.finder = async () => {
  const { plain, mark, lastPart } = lineage.names;
  const { read, label } = lineage.catalog;
  const [{ all, kinds }, [columns, columnKinds, homes], unread] = await Promise.all([read(), lineage.load("columns"), lineage.load("unread")]);
  const MOST = 40;
  // A word is one bit of a number.
  const MOST_WORDS = 30;
  const SHORTEST_DESCRIBED = 3;
  const spaced = (text) => plain(text).replace(/[\s.[\]]+/g, " ").trim();

  const entryNames = all.map((entry) => spaced(entry.text));
  const columnNames = columns.map(spaced);
  const marks = new Set(unread.marks);
  let descriptions;

  function result(number, column = -1, about = "") {
    const entry = all[number];
    const { title, place } = label(entry);
    if (column < 0) return { kind: entry.kind, text: title, place, href: lineage.href(entry.address), about };
    const text = columns[column];
    return { kind: kinds[columnKinds[column]][0], text, place: `${place} \u203a ${title}`, href: lineage.href(entry.address, text), about };
  }
  const unreadResult = (text, place) => ({ kind: "unread", text, place, href: `${lineage.root}health.html#unread=${encodeURIComponent(text)}` });

  function search(typed) {
    const phrase = spaced(typed);
    const words = [...new Set(phrase.split(" "))].filter(Boolean).slice(0, MOST_WORDS);
    if (!words.length) return { found: [], hidden: 0 };
    const every = 2 ** words.length - 1;
    const exact = typed.trim();
    function bitsIn(text) {
      let bits = 0;
      for (let i = 0; i < words.length; i++) if (text.includes(words[i])) bits |= 1 << i;
      return bits;
    }
    const endsPhrase = (own) => phrase[phrase.length - own.length - 1] === " " && phrase.endsWith(own);
    // The name as it was typed; the whole name; a name's start; any part of one; words spread over a full name.
    function rank(text, own, bits, holder) {
      if (own === phrase) return text === exact ? 0 : 1;
      if (endsPhrase(own)) return holder && ` ${phrase}`.endsWith(` ${entryNames[holder.number]} ${own}`) ? 1 : 2;
      return own.startsWith(phrase) ? 3 : bits === every ? 4 : 5;
    }
    // Within a rank: tables and their like, then what holds them and other processes, then columns.
    const lists = Array.from({ length: 6 * 3 + 1 }, () => []);
    let total = 0;
    function add(list, number, column, about) {
      total++;
      if (lists[list].length < MOST) lists[list].push([number, column, about]);
    }

    const inFullName = new Int32Array(all.length);
    for (const { number, text, holder, inside } of all) {
      const bits = bitsIn(entryNames[number]);
      inFullName[number] = bits | (holder ? inFullName[holder.number] : 0);
      if (bits && inFullName[number] === every) add(3 * rank(text, entryNames[number], bits, holder) + (holder && !inside.length ? 0 : 1), number);
    }
    const inColumn = columnNames.map(bitsIn);
    inColumn.forEach((bits, column) => {
      if (!bits) return;
      const own = columnNames[column];
      const list = 3 * rank(columns[column], own, bits) + 2;
      const tables = homes[column];
      if (bits === every && lists[list].length === MOST) return (total += tables.length);
      for (let i = 0; i < tables.length; i++) {
        if ((bits | inFullName[tables[i]]) !== every) continue;
        add(endsPhrase(own) ? 3 * rank(columns[column], own, bits, all[tables[i]]) + 2 : list, tables[i], column);
      }
    });
    if (descriptions && phrase.length >= SHORTEST_DESCRIBED) {
      descriptions.plain.forEach((text, i) => {
        const [bits, owners] = [bitsIn(text), descriptions.owners[i]];
        for (let at = 0; bits && at < owners.length; at += 2) {
          const [number, column] = [owners[at], owners[at + 1]];
          const own = column < 0 ? bitsIn(entryNames[number]) : inColumn[column];
          const named = own | inFullName[number];
          if (!(own && named === every) && (bits | named) === every) add(lists.length - 1, number, column, descriptions.texts[i]);
        }
      });
    }

    const found = lists.flat().slice(0, MOST).map((each) => result(...each));
    const hidden = total - found.length;
    const last = lastPart(typed);
    if (last && marks.has(mark(last))) {
      found.splice(lists.slice(0, 3 * 3).flat().length, 0, unreadResult(last, "Code that could not be read mentions this"));
    }
    return { found, hidden };
  }

  // Descriptions may be many times the size of names, so names do not wait for them.
  async function readDescriptions() {
    const data = await lineage.load("descriptions");
    descriptions ??= { ...data, plain: data.texts.map(plain) };
  }
  const lacksDescriptions = (typed) => !descriptions && spaced(typed).length >= SHORTEST_DESCRIBED;

  return { search, lacksDescriptions, readDescriptions };
};
