// Pans and zooms each picture, by mouse, touch and keyboard.
"use strict";

// Where a part is in its picture. A box's marks are placed from the box's own origin.
lineage.areaOf = (part) => {
  const { x, y, width, height } = part.getBBox();
  const box = part.closest(".box");
  const { e = 0, f = 0 } = box?.transform.baseVal.consolidate().matrix ?? {};
  return { x: x + e, y: y + f, width, height };
};

for (const figure of document.querySelectorAll(".picture")) {
  const { element, areaOf } = lineage;
  const view = figure.querySelector(".view");
  const svg = view.querySelector("svg");
  const [width, height] = ["width", "height"].map((side) => Number(svg.getAttribute(side)));
  const READABLE = 0.8;
  // The buttons lie over this much of the view's top.
  const TOOLS = 48;
  // The point of the picture that is in the middle of the view.
  let [x, y, scale] = [width / 2, height / 2, 1];
  // The scale that the reader chose, or 0 to fit. It outlasts a view that is too large for it.
  let chosen = 1;
  let moved = false;

  const fitting = () => Math.min(view.clientWidth / width, view.clientHeight / height, 1.1);
  const within = (value, half, size) => (2 * half >= size ? size / 2 : Math.min(Math.max(value, half), size - half));
  const isWide = () => figure.classList.contains("wide");

  function show() {
    if (!view.clientWidth) return;
    scale = Math.min(Math.max(chosen, fitting()), 4);
    const [across, down] = [view.clientWidth / scale, view.clientHeight / scale];
    [x, y] = [within(x, across / 2, width), within(y, down / 2, height)];
    svg.setAttribute("viewBox", `${x - across / 2} ${y - down / 2} ${across} ${down}`);
  }

  function pan(right, down) {
    [x, y, moved] = [x - right / scale, y - down / scale, true];
    show();
  }

  function zoom(factor, at) {
    const frame = view.getBoundingClientRect();
    const [right, down] = at ? [at.clientX - frame.x - frame.width / 2, at.clientY - frame.y - frame.height / 2] : [0, 0];
    const next = Math.min(Math.max(scale * factor, fitting()), 4);
    [x, y] = [x + right / scale - right / next, y + down / scale - down / next];
    [chosen, moved] = [next > fitting() ? next : 0, true];
    show();
  }

  function reveal(part) {
    const box = areaOf(part);
    const seen = svg.viewBox.baseVal;
    const down = Math.min(box.height, seen.height - 60);
    if (box.x < seen.x || box.x + box.width > seen.x + seen.width) x = box.x + box.width / 2;
    if (box.y < seen.y || box.y + down > seen.y + seen.height) y = box.y + down / 2;
    show();
  }

  // A picture too large to read whole starts at its page's table. A job's subject is all of its steps.
  function start() {
    if (moved) return show();
    const subject = svg.querySelector(".row.chosen") ?? svg.querySelector(`a[href*="table-"][href$="${lineage.page}.html"] > .box`);
    chosen = fitting() < 0.6 && subject ? READABLE : 0;
    // On a phone, one with no subject starts at its corner.
    if (!subject && fitting() < 0.4 && view.clientWidth < 640) [x, y, chosen] = [0, 0, 0.6];
    // A tall one whose whole width can be read starts at its top.
    if (!subject && fitting() < 0.4 && width * READABLE <= view.clientWidth) [y, chosen] = [0, READABLE];
    show();
    if (!subject || !view.clientWidth) return;
    const box = areaOf(subject.matches(".row, :has(.row)") ? subject : subject.querySelector("text"));
    [x, y] = [box.x + box.width / 2, box.y + Math.min(box.height, (view.clientHeight - 2 * TOOLS) / scale) / 2];
    show();
  }

  function widen(wide) {
    figure.classList.toggle("wide", wide);
    figure.querySelector("[data-zoom=wide]").setAttribute("aria-pressed", wide);
    if (wide) view.focus();
  }

  // On file:// a browser opens a linked file, and does not save it.
  async function save(event) {
    if (event.target.href && location.protocol !== "file:") return;
    event.preventDefault();
    const href = URL.createObjectURL(await lineage.png(svg));
    element("a", { href, download: `${lineage.page}.png` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  const button = (action, text, attributes) => element("button", { type: "button", "data-zoom": action, ...attributes }, text);
  const tools = figure.querySelector(".tools") ?? element("div", { class: "tools" }, element("button", { type: "button" }, "PNG"));
  tools.firstChild.addEventListener("click", save);
  tools.prepend(
    button("in", "+", { "aria-label": "Zoom in" }), button("out", "−", { "aria-label": "Zoom out" }),
    button("fit", "Fit"), button("wide", "Expand", { "aria-pressed": "false" }),
  );
  figure.prepend(tools);
  Object.assign(view, { tabIndex: 0, role: "group", ariaLabel: "Picture. Arrow keys move it, plus and minus zoom, and 0 fits it." });
  const hint = matchMedia("(pointer: coarse)").matches
    ? "Tap a box to open it. Move and zoom with two fingers, or Expand."
    : "Click a box to open it. Drag to move; Ctrl + scroll or pinch to zoom.";
  figure.querySelector("figcaption").firstChild.after(element("span", { class: "hint" }, hint));

  const actions = { in: () => zoom(1.4), out: () => zoom(1 / 1.4), fit: () => zoom(0), wide: () => widen(!isWide()) };
  const keys = {
    "+": actions.in, "=": actions.in, "-": actions.out, 0: actions.fit,
    ArrowLeft: () => pan(80, 0), ArrowRight: () => pan(-80, 0), ArrowUp: () => pan(0, 80), ArrowDown: () => pan(0, -80),
  };
  tools.addEventListener("click", (event) => actions[event.target.dataset.zoom]?.());
  figure.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  // A click on the caption takes the focus out of the figure.
  addEventListener("keydown", ({ key }) => key === "Escape" && widen(false));
  addEventListener("focusin", ({ target }) => figure.contains(target) || target.contains(figure) || widen(false));
  view.addEventListener("wheel", (event) => {
    if (!(event.ctrlKey || event.metaKey || isWide())) return;
    event.preventDefault();
    zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150), event);
  }, { passive: false });

  const pointers = new Map();
  let travelled = 0;
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  view.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    if (!pointers.size) travelled = 0;
    pointers.set(event.pointerId, event);
  });
  addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    pointers.set(event.pointerId, event);
    travelled += apart(before, event);
    const other = [...pointers.values()].find((each) => each !== event);
    const [right, down] = [event.clientX - before.clientX, event.clientY - before.clientY];
    // One finger moves the page up and down, however tall the picture is.
    if (!other) return pan(right, event.pointerType === "touch" && !isWide() ? 0 : down);
    const middle = { clientX: (event.clientX + other.clientX) / 2, clientY: (event.clientY + other.clientY) / 2 };
    pan(right / 2, down / 2);
    zoom(apart(event, other) / (apart(before, other) || 1), middle);
  });
  view.addEventListener("touchmove", (event) => event.touches.length > 1 && event.cancelable && event.preventDefault(), { passive: false });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => pointers.delete(event.pointerId));
  view.addEventListener("dragstart", (event) => event.preventDefault());

  // A row leads to its column, on the page that its card links to.
  view.addEventListener("click", (event) => {
    if (event.detail && travelled > 6) return event.preventDefault();
    const [row, card] = [".row", "a > .box:not([data-page])"].map((kind) => event.target.closest(kind));
    if (!row || !card || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const column = lineage.names.unquote(row.dataset.name.slice(card.dataset.name.length + 1));
    location.href = `${card.parentNode.getAttribute("href")}#column=${encodeURIComponent(column)}`;
  });
  view.addEventListener("focusin", ({ target }) => target.matches("a:focus-visible") && reveal(target.firstChild));
  view.addEventListener("reveal", ({ target }) => reveal(target));
  addEventListener("afterprint", show);

  view.style.setProperty("--shape", `${width} / ${height}`);
  view.style.setProperty("--natural", `${height * 1.1}px`);
  new ResizeObserver(() => matchMedia("print").matches || start()).observe(view);
}
