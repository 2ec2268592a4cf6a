// Makes a PNG of a picture as it is shown. The Content-Security-Policy lets no image be made of an SVG, so
// its marks are painted on a canvas; and browsers limit a canvas's size, so that is done in bands.
"use strict";

lineage.png = (() => {
  const BAND_PIXELS = 4e6;

  // Each mark, as a function that paints it.
  function* marksOf(part, matrix, opacity) {
    for (const child of part.children) {
      if (child.matches("title, marker")) continue;
      const { fill, stroke, strokeWidth, strokeDasharray, textAnchor, fontWeight, fontSize, fontFamily, opacity: own } = getComputedStyle(child);
      const moved = child.transform.baseVal.consolidate()?.matrix;
      const [placed, alpha] = [moved ? matrix.multiply(DOMMatrix.fromMatrix(moved)) : matrix, opacity * own];
      if (child.matches("g, a")) {
        yield* marksOf(child, placed, alpha);
        continue;
      }
      const number = (name) => Number(child.getAttribute(name));
      const shape = new Path2D(child.getAttribute("d") ?? "");
      if (child.matches("rect")) shape.roundRect(...["x", "y", "width", "height", "rx"].map((name) => number(name) || 0));
      yield (pen) => {
        pen.transform(placed.a, placed.b, placed.c, placed.d, placed.e, placed.f);
        Object.assign(pen, { globalAlpha: alpha, fillStyle: fill, strokeStyle: stroke, lineWidth: parseFloat(strokeWidth) });
        if (child.matches("text")) {
          Object.assign(pen, { font: `${fontWeight} ${fontSize} ${fontFamily}`, textAlign: textAnchor.replace("middle", "center") });
          return pen.fillText(child.textContent, number("x"), number("y"));
        }
        pen.setLineDash(strokeDasharray.match(/[\d.]+/g)?.map(Number) ?? []);
        if (fill !== "none") pen.fill(shape);
        if (stroke !== "none") pen.stroke(shape);
      };
    }
  }

  // Rows of RGBA, each after a 0: PNG's filter "none".
  function* bandsOf(marks, width, height, zoom) {
    const canvas = Object.assign(document.createElement("canvas"), { width, height: Math.min(height, Math.ceil(BAND_PIXELS / width)) });
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    for (let top = 0; top < height; top += canvas.height) {
      pen.fillStyle = "#fff";
      pen.fillRect(0, 0, width, canvas.height);
      for (const paint of marks) {
        pen.save();
        pen.setTransform(zoom, 0, 0, zoom, 0, -top);
        paint(pen);
        pen.restore();
      }
      const [count, size] = [Math.min(canvas.height, height - top), 4 * width];
      const [pixels, rows] = [pen.getImageData(0, 0, width, count).data, new Uint8Array(count * (size + 1))];
      for (let row = 0; row < count; row++) rows.set(pixels.subarray(row * size, (row + 1) * size), row * (size + 1) + 1);
      yield rows;
    }
  }

  const bigEndian = (number) => [24, 16, 8, 0].map((bits) => (number >>> bits) & 255);

  function chunk(kind, content) {
    const name = new TextEncoder().encode(kind);
    let crc = -1;
    for (const bytes of [name, content]) {
      for (const byte of bytes) {
        crc ^= byte;
        for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
      }
    }
    return [bigEndian(content.length), name, content, bigEndian(~crc)];
  }

  return async (svg) => {
    const sides = ["width", "height"].map((side) => Math.ceil(svg.getAttribute(side)));
    // As `render` does, to keep a small picture sharp on a slide.
    const zoom = Math.max(...sides) <= 1800 ? 2 : 1;
    const [width, height] = sides.map((side) => side * zoom);
    const bands = bandsOf([...marksOf(svg, new DOMMatrix(), 1)], width, height, zoom);
    const rows = new ReadableStream({
      pull(stream) {
        const { done, value } = bands.next();
        return done ? stream.close() : stream.enqueue(value);
      },
    });
    const packed = await new Response(rows.pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
    const parts = [
      [137, 80, 78, 71, 13, 10, 26, 10], ...chunk("IHDR", [...bigEndian(width), ...bigEndian(height), 8, 6, 0, 0, 0]),
      ...chunk("IDAT", new Uint8Array(packed)), ...chunk("IEND", []),
    ];
    return new Blob(parts.map((bytes) => new Uint8Array(bytes)), { type: "image/png" });
  };
})();
