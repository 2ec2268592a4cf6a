# A page as marks that any painter can draw: lines, arrowheads, rectangles and texts, painted in
# that order. The `box`, `row` or `link` of a mark says what it stands for (0: nothing). A
# label's number is in `row`, negated.

build_scene <- function(graph, ruler, options) {
  frame <- page_frame(graph, ruler, options)
  graph <- move_graph(graph, frame$left, frame$top)
  graph$points <- route_links(graph)
  framed_scene(graph, frame, options)
}

framed_scene <- function(graph, frame, options) {
  marks <- list(link_marks(graph), box_marks(graph), label_marks(graph), frame$marks)
  # A small picture is drawn at twice the size, to stay sharp on a slide. Pages are many, and so
  # are a site's pictures.
  many <- !is.null(graph$heading) || options$format %in% paired_formats
  small <- 2 * max(frame$width, frame$height) <= min(options$max_side, 3600)
  c(layered(marks), list(
    graph = graph, title = frame$title, width = frame$width, height = frame$height,
    zoom = if (small && !many) 2 else 1
  ))
}

# The focus's halo goes under the lines, where it hides no arrowhead.
layered <- function(marks) {
  gather <- function(name) bind_tables(lapply(marks, `[[`, name))
  rects <- gather("rects")
  halo <- rects$stroke %in% ink$highlight
  list(
    halos = take(rects, halo), lines = gather("lines"), arrows = gather("arrows"),
    rects = take(rects, !halo), texts = gather("texts")
  )
}

move_graph <- function(graph, right, down) {
  for (name in c("boxes", "rows", "hops", "labels")) {
    graph[[name]]$y <- graph[[name]]$y + down
  }
  graph$hops$y_end <- graph$hops$y_end + down
  graph$boxes$x <- graph$boxes$x + right
  across <- c("start", "x", "end")
  graph$grid[across] <- lapply(graph$grid[across], `+`, right)
  graph
}

rect_marks <- function(x, y, width, height, fill = NA, stroke = NA, weight = 1, radius = 0,
                       box = 0, row = 0, dashed = FALSE) {
  table_of(
    x = x, y = y, width = width, height = height, fill = as.character(fill),
    stroke = as.character(stroke), weight = weight, radius = radius, box = box, row = row,
    dashed = dashed
  )
}

# `x` and `y` hold a vector for each line. Every line ends level, and gives way to its arrowhead.
line_marks <- function(points, weight, colour, dashed, link) {
  last <- which(!duplicated(points$link, fromLast = TRUE))
  tip <- points$x[last]
  size <- spacing$arrow + 0.6 * (weight - 2)
  base <- tip - size * sign(tip - points$x[last - 1])
  points$x[last] <- base + sign(tip - base)
  each <- function(values) members_of(points$link, length(last), values)
  list(
    lines = table_of(
      x = each(points$x), y = each(points$y), weight = weight, colour = colour, dashed = dashed,
      link = link
    ),
    arrows = table_of(
      tip = tip, base = base, y = points$y[last], half = 2.75 + 0.6 * weight, colour = colour
    )
  )
}

link_marks <- function(graph) {
  links <- graph$links
  colour <- rep(ink$line, length(links$from))
  colour[is_ordered(links)] <- ink$order
  colour[links$back] <- ink$back
  colour[links$added] <- ink$added
  colour[links$removed] <- ink$removed
  dashed <- replace(is_dashed(links), links$removed, TRUE)
  line_marks(graph$points, links$weight, colour, dashed, seq_along(colour))
}

is_ordered <- function(links) {
  seq_along(links$direct) %in% which(as.logical(links$ordered))
}

is_dashed <- function(links) {
  !links$direct & !is_ordered(links)
}

is_stub <- function(boxes) {
  seq_along(boxes$name) %in% which(as.logical(boxes$stub))
}

# A stub of a source that nothing feeds would only lead the reader to another like it.
is_made_elsewhere <- function(boxes) {
  is_stub(boxes) & !seq_along(boxes$name) %in% which(as.logical(boxes$unfed))
}

# The file that each box or row refers to, or "".
page_files <- function(table, extension) {
  page <- if (is.null(table[["page"]])) character(length(table$name)) else table[["page"]]
  sprintf("%s%s", page, c("", extension)[1 + nzchar(page)])
}

# Those that a click leads to.
linked_files <- function(table, extension) {
  replace(page_files(table, extension), which(as.logical(table$unfed)), "")
}

box_marks <- function(graph) {
  boxes <- graph$boxes
  box <- seq_along(boxes$x)
  cards <- has_cards(graph)
  head <- if (cards) boxes$head else boxes$height
  top <- boxes$y + (head - boxes$text_height) %/% 2
  x <- boxes$x + spacing$pad
  look <- looks_of(boxes$kind)
  radius <- pmin.int(look$radius, if (cards) 6 else boxes$height / 2)
  shape <- function(...) rect_marks(boxes$x, boxes$y, boxes$width, ..., radius = radius, box = box)
  rows <- row_marks(graph$rows, take(boxes[c("x", "y", "width", "height")], graph$rows$box))
  stub <- is_made_elsewhere(boxes)
  chip <- box %in% which(as.logical(boxes$chip)) & !cards
  fill <- ifelse(stub, ink$paper, tint(boxes$colour, look$tint))
  halo <- rect_marks(
    boxes$x - 4, boxes$y - 4, boxes$width + 8, boxes$height + 8,
    stroke = ink$highlight, weight = 6, radius = radius + 4, box = box
  )
  list(
    rects = bind_tables(list(
      take(halo, boxes$focus), shape(boxes$height, fill = fill), rows$rects,
      shape(
        boxes$height,
        stroke = ifelse(boxes$focus, ink$focus, boxes$colour), dashed = stub,
        weight = ifelse(chip | stub, 1.25, look$weight)
      ),
      tag_dots(
        boxes$tagged, boxes$x + boxes$width - (look$weight > 2), top + 10 - 2 * chip,
        box = box
      )
    )),
    texts = bind_tables(list(
      text_marks(boxes$title_lines[!chip], x[!chip], top[!chip], "title", box = box[!chip]),
      text_marks(boxes$title_lines[chip], x[chip], top[chip], "row", box = box[chip]),
      text_marks(boxes$detail_lines, x, top + boxes$title_height, "small", box = box),
      aside_marks(boxes, top + pmax.int(boxes$pointer_top, 2 * !chip)), rows$texts
    ))
  )
}

aside_marks <- function(boxes, top) {
  box <- which(nzchar(boxes$aside))
  right <- (boxes$x + boxes$width - spacing$pad - 4 * (boxes$tagged > 0))[box]
  text_marks(as.list(boxes$aside[box]), right, top[box], "small", anchor = 1, box = box)
}

# The last row of a card is rounded like the card; a square strip restores its upper corners.
row_marks <- function(rows, cards) {
  row <- seq_along(rows$y)
  last <- rows$y + rows$height >= cards$y + cards$height
  fill <- ifelse(rows$focus, ink$highlight, ink$paper)
  band <- function(...) rect_marks(cards$x, rows$y, cards$width, ..., box = rows$box, row = row)
  top <- rows$y + spacing$row_pad
  list(
    rects = bind_tables(list(
      take(band(rows$height, fill, radius = 6), last), band(ifelse(last, 6, rows$height), fill),
      band(1, ink$rule),
      tag_dots(as.numeric(rows$tagged), cards$x + cards$width, top + 8, box = rows$box, row = row)
    )),
    texts = text_marks(rows$lines, cards$x + spacing$pad, top, "row", box = rows$box, row = row)
  )
}

label_boxes <- function(graph) {
  labels <- graph$labels
  width <- graph$links$label_width[labels$link]
  x <- graph$grid$start[labels$layer] + (graph$grid$label[labels$layer] - width) %/% 2
  c(labels, list(x = x, width = width))
}

label_marks <- function(graph) {
  if (length(graph$labels$link) == 0) {
    return(NULL)
  }
  labels <- label_boxes(graph)
  lines <- graph$links$label_lines[labels$link]
  top <- labels$y + (labels$height - lengths(lines) * text_styles$small$leading) / 2
  stroke <- ifelse(graph$links$back[labels$link], ink$back, ink$label)
  row <- -seq_along(lines)
  list(
    rects = rect_marks(
      labels$x, labels$y, labels$width, labels$height, ink$paper, stroke, 1, 10,
      row = row
    ),
    texts = text_marks(lines, labels$x + labels$width / 2, top, "small", anchor = 0.5, row = row)
  )
}
