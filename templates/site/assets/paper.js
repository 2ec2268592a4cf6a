// On paper a picture is whole. If its text is then too small to read, it also follows the page, in parts.
"use strict";

(() => {
  // In pixels: what A4 and Letter both have inside their margins. At this scale a row's text is 6.5 pt.
  const [ROOM, READABLE] = [{ width: 680, height: 860 }, 0.725];
  // What the figure has of that, and how much neighbouring parts share.
  const [FIGURE_HEIGHT, OVERLAP] = [718, 140];
  const { element } = lineage;

  function starts(size, room) {
    const count = Math.max(Math.ceil((size - OVERLAP) / (room - OVERLAP)), 1);
    return Array.from({ length: count }, (_, number) => (number * (size - room)) / Math.max(count - 1, 1) * (count > 1));
  }

  function partsOf(svg, width, height) {
    const room = { width: ROOM.width / READABLE, height: ROOM.height / READABLE };
    const PIECES = ".box, .edge, .label";
    const areas = [...svg.querySelectorAll(PIECES)].map((piece) => lineage.areaOf(piece));
    const parts = [];
    starts(height, room.height).forEach((y, row) => starts(width, room.width).forEach((x, column) => {
      const seen = areas.map((area) => area.x < x + room.width && area.x + area.width > x && area.y < y + room.height && area.y + area.height > y);
      if (!seen.includes(true)) return;
      const copy = svg.cloneNode(true);
      copy.querySelectorAll(PIECES).forEach((piece, number) => seen[number] || piece.remove());
      for (const [name, value] of Object.entries({ ...ROOM, viewBox: `${x} ${y} ${room.width} ${room.height}` })) copy.setAttribute(name, value);
      parts.push(element("div", { class: "leaf" }, element("p", {}, `The picture, enlarged: row ${row + 1}, column ${column + 1}`), copy));
    }));
    return parts;
  }

  const clear = () => document.querySelectorAll(".leaf, .enlarged").forEach((each) => each.remove());
  addEventListener("afterprint", clear);
  addEventListener("beforeprint", () => {
    clear();
    for (const svg of document.querySelectorAll(".view svg")) {
      const [width, height] = ["width", "height"].map((side) => Number(svg.getAttribute(side)));
      svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
      if (Math.min(ROOM.width / width, FIGURE_HEIGHT / height) >= READABLE * 0.85) continue;
      const parts = partsOf(svg, width, height);
      const note = `The picture follows at the end, enlarged, on ${lineage.count(parts.length, "page")}.`;
      svg.closest(".picture").querySelector("figcaption").append(element("span", { class: "enlarged" }, " ", note));
      lineage.byId("main").append(...parts);
    }
  });
})();
