// A page's SVG says each name once (r/paint/svg_site.R). This gives each row and line its group, name and
// tooltip, as `render --format svg` writes them, so that they can be pointed at and lit.
"use strict";

for (const svg of document.querySelectorAll(".view svg")) {
  const make = (tag, attributes, ...children) => {
    const made = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  };
  const wrap = (part) => {
    const group = make("g", {});
    part.replaceWith(group);
    group.append(part);
    return group;
  };
  // As `text_styles$row` and `spacing` in r/theme.R place a row's text.
  const [BASELINE, LEADING, PADDING] = [14, 16, 4];

  function restoreRow(mark, box) {
    const row = mark.matches("text") ? wrap(mark) : mark;
    const texts = row.querySelectorAll("text");
    const card = box.querySelector("rect");
    row.classList.add("row");
    row.dataset.name ??= `${box.dataset.name}.${mark.textContent}`;
    row.prepend(make("title", {}, row.dataset.name), make("rect", {
      class: "band", fill: "transparent", rx: 3, x: card.getAttribute("x"), width: card.getAttribute("width"),
      y: texts[0].getAttribute("y") - BASELINE + 1, height: texts.length * LEADING + PADDING - 1,
    }));
    return row;
  }

  // A marker cannot take the colour of a lit line in every browser, so each line gets a head of its own.
  function arrowhead(line, look) {
    const length = line.getTotalLength();
    const [before, end] = [length - 0.5, length].map((along) => line.getPointAtLength(along));
    const head = svg.getElementById(look.getAttribute("marker-end").match(/#(.*)\)/)[1]).firstChild.cloneNode();
    head.setAttribute("transform", `matrix(${end.x < before.x ? -1 : 1} 0 0 1 ${end.x} ${end.y})`);
    head.setAttribute("stroke", "none");
    head.classList.add("head");
    return head;
  }

  const boxes = [...svg.querySelectorAll(".box")];
  const rows = boxes.flatMap((box) => [...box.querySelectorAll(".rows > :not(a), .rows > a > g")].map((mark) => restoreRow(mark, box)));
  const names = [...boxes, ...rows].map((part) => part.dataset.name);
  for (const box of boxes) box.prepend(make("title", {}, box.dataset.name));
  for (const look of svg.querySelectorAll("[marker-end]")) {
    const lines = [...look.querySelectorAll("path")];
    const heads = lines.map((line) => arrowhead(line, look));
    look.removeAttribute("marker-end");
    lines.forEach((line, number) => {
      const processes = line.parentNode.firstChild.textContent;
      const edge = wrap(line);
      edge.append(heads[number]);
      if (!line.dataset.ends) return;
      const [source, target] = line.dataset.ends.split(" ").map((end) => names[end]);
      Object.assign(edge.dataset, { source, target });
      edge.classList.add("edge");
      line.classList.add("line");
      edge.append(make("title", {}, `${source} → ${target}${processes && ` (${processes})`}`));
    });
  }
}
