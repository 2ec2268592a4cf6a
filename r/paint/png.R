# Paints a scene with cairo: one graphics call for each look of mark.

# Runs `paint` on a new device whose unit is the scene's, with y downwards.
with_canvas <- function(file, width, height, zoom, paint, open = grDevices::png) {
  open(
    gsub("%", "%%", file, fixed = TRUE), width * zoom, height * zoom,
    type = "cairo", res = 72 * zoom, pointsize = 12, bg = ink$paper, antialias = "gray",
    family = paste(font_families, collapse = ",")
  )
  device <- grDevices::dev.cur()
  on.exit(grDevices::dev.off(device))
  graphics::par(mar = rep(0, 4), xaxs = "i", yaxs = "i", lend = "butt")
  graphics::plot.new()
  graphics::plot.window(c(0, width), c(height, 0))
  paint()
}

png_bytes <- function(scene) {
  file <- tempfile(fileext = ".png")
  on.exit(unlink(file))
  paint_scene(scene, file, grDevices::png)
  readBin(file, "raw", file.size(file))
}

paint_scene <- function(scene, file, open) {
  with_canvas(file, scene$width, scene$height, scene$zoom, open = open, paint = function() {
    paint_marks(scene)
  })
}

paint_marks <- function(scene) {
  paint_ground(scene)
  paint_lines(scene$lines)
  paint_arrows(scene$arrows)
  paint_rects(scene$rects)
  paint_texts(scene$texts)
}

# R's line width is 1/96 inch, and the scene's unit is 1/72.
line_width <- function(weight) {
  weight * 96 / 72
}

# Ways back come last, so that other lines never hide them.
paint_lines <- function(lines) {
  look <- pair_rank(2 * (lines$colour == ink$back) + lines$dashed, dense_rank(lines$weight))
  look <- pair_rank(look, dense_rank(lines$colour))
  for (i in members_of(look, max(look, 0))) {
    graphics::lines(
      unlist(lapply(lines$x[i], c, NA)), unlist(lapply(lines$y[i], c, NA)),
      col = lines$colour[i[1]], lwd = line_width(lines$weight[i[1]]),
      lty = if (lines$dashed[i[1]]) "43" else "solid", ljoin = "bevel"
    )
  }
}

paint_arrows <- function(arrows) {
  if (length(arrows$y) > 0) {
    # Cairo smooths a polygon's border in every version of R, but not always its fill.
    graphics::polygon(
      c(rbind(arrows$tip, arrows$base, arrows$base, NA)),
      c(rbind(arrows$y, arrows$y - arrows$half, arrows$y + arrows$half, NA)),
      col = arrows$colour, border = arrows$colour, lwd = 0.5
    )
  }
}

# polygon() takes one line width, so each run of rectangles with the same one is a call. Cairo fills
# a plain rectangle far more quickly.
paint_rects <- function(rects) {
  plain <- rects$radius == 0 & is.na(rects$stroke)
  runs <- rle(ifelse(plain, -1, rects$weight))
  run <- rep(seq_along(runs$values), runs$lengths)
  for (i in members_of(run, max(run))) {
    if (plain[i[1]]) paint_plain(take(rects, i)) else paint_rounded(take(rects, i))
  }
}

paint_plain <- function(rects) {
  graphics::rect(
    rects$x, rects$y, rects$x + rects$width, rects$y + rects$height,
    col = rects$fill, border = NA
  )
}

paint_rounded <- function(rects) {
  corner <- rep(0:3, each = 6)
  angle <- (corner + 0:5 / 5) * pi / 2
  outline <- function(start, size, far, turn) {
    points <- rep(start, each = 24) + outer(far, size) + outer(turn + 1 - 2 * far, rects$radius)
    c(rbind(points, NA))
  }
  graphics::polygon(
    outline(rects$x, rects$width, corner %in% c(0, 3), cos(angle)),
    outline(rects$y, rects$height, corner < 2, sin(angle)),
    col = rects$fill, border = rects$stroke, lwd = line_width(rects$weight[1]),
    lty = ifelse(rects$dashed, "32", "solid")
  )
}

paint_texts <- function(texts) {
  for (anchor in unique(texts$anchor)) {
    some <- take(texts, texts$anchor == anchor)
    graphics::text(
      some$x, some$y, some$text,
      adj = c(anchor, 0), cex = some$size / 12, font = 1 + some$bold, col = some$colour
    )
  }
}
