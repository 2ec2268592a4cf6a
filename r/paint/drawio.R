# Writes a level's pages as one draw.io file. Containers hold their boxes, cards hold their rows,
# and lines are attached to both of their ends. No style has html=1, so every label is plain text.

drawio_text <- function(scenes, files) {
  diagrams <- unlist(Map(drawio_diagram, scenes, files, list(files)))
  paste0('<mxfile host="mssql-lineage">\n', paste(diagrams, collapse = "\n"), "\n</mxfile>\n")
}

drawio_diagram <- function(scene, file, files) {
  parts <- scene_parts(scene$graph)
  parts$page[!parts$page %in% setdiff(files, file)] <- ""
  marks <- owned_marks(scene)
  routes <- drawio_routes(scene$graph)
  c(
    sprintf('<diagram id="%s" name="%s">', file, xml_escape(sub("^[^:]*: ", "", scene$title))),
    sprintf(
      '<mxGraphModel grid="0" page="1" pageWidth="%s" pageHeight="%s" background="%s" math="0">',
      number_text(scene$width), number_text(scene$height), ink$paper
    ),
    '<root><mxCell id="0"/><mxCell id="1" parent="0"/>',
    drawio_parts(parts, marks), drawio_links(scene, parts, routes), drawio_keys(scene),
    drawio_loose(take(marks$rects, marks$rects$part == 0), marks$blocks, routes),
    "</root></mxGraphModel></diagram>"
  )
}

# The scene's rectangles, and its blocks of text, each with the `part` that it belongs to.
owned_marks <- function(scene) {
  owned <- function(marks, ground) {
    if (length(marks$x) > 0) {
      c(marks, list(part = if (ground) marks$box else part_of(scene$graph, marks$box, marks$row)))
    }
  }
  ground <- scene$ground
  list(
    rects = bind_tables(list(
      owned(ground$rects, TRUE), owned(scene$halos, FALSE), owned(scene$rects, FALSE)
    )),
    blocks = joined_texts(bind_tables(list(owned(ground$texts, TRUE), owned(scene$texts, FALSE))))
  )
}

# Lines of one look that follow each other down become one block. Its `y` is its top.
joined_texts <- function(texts) {
  look <- paste(texts$part, texts$x, texts$size, texts$bold, texts$colour, texts$anchor)
  step <- diff(c(-Inf, texts$y))
  block <- cumsum(look != c("", look[-length(look)]) | step <= 0 | step > 1.48 * texts$size)
  blocks <- take(texts, first_of(block))
  blocks$text <- join_groups(xml_escape(texts$text), block, max(block), "&#10;")
  blocks$y <- blocks$y - blocks$size
  blocks$height <- ceiling(1.2 * blocks$size * tabulate(block))
  blocks$width <- ceiling(0.55 * blocks$size * group_max(nchar(texts$text), block, max(block)))
  blocks
}

# A part's first block of text is its label. The others, and its halo, are cells within it.
drawio_parts <- function(parts, marks) {
  rects <- take(marks$rects, marks$rects$part > 0)
  blocks <- take(marks$blocks, marks$blocks$part > 0)
  part <- seq_along(parts$name)
  label <- take(blocks, match(part, blocks$part))
  labelled <- !is.na(label$part)
  font <- sprintf(
    "%sspacingLeft=%s;spacingTop=%s;", drawio_font(label),
    number_text((label$x - parts$x) * (label$anchor == 0)), number_text(label$y - parts$y - 5)
  )
  link <- ifelse(nzchar(parts$page), sprintf(' link="data:page/id,%s"', parts$page), "")
  cells <- sprintf(
    paste0(
      '<UserObject id="p%d" label="%s" name="%s"%s>',
      '<mxCell style="%s%s" vertex="1" parent="%s">%s</mxCell></UserObject>'
    ),
    part, ifelse(labelled, label$text, ""), xml_escape(parts$name), link,
    drawio_shapes(parts, rects), ifelse(labelled, font, ""), drawio_id(parts$parent),
    drawio_geometry(relative_to(parts, parts, parts$parent))
  )
  holder <- take(parts, rects$part)
  plain <- rects$x == holder$x & rects$width == holder$width
  trim <- take(rects, !plain)
  notes <- take(blocks, duplicated(blocks$part))
  holder <- take(parts, notes$part)
  notes$width <- pmin(notes$width, holder$x + holder$width - notes$x)
  fixed <- "part=1;movable=0;resizable=0;connectable=0;pointerEvents=0;"
  c(
    cells,
    drawio_vertices(
      "trim", "", paste0(drawio_rect(trim), fixed), drawio_id(trim$part),
      drawio_geometry(relative_to(trim, parts, trim$part))
    ),
    drawio_vertices(
      "note", notes$text, paste0(drawio_words(notes), fixed), drawio_id(notes$part),
      drawio_geometry(relative_to(text_areas(notes), parts, notes$part))
    )
  )
}

# A part has the colours of its rectangles. One that holds others is a swimlane: a titled frame.
drawio_shapes <- function(parts, rects) {
  part <- seq_along(parts$name)
  filled <- take(rects, !is.na(rects$fill))
  fill <- filled$fill[match(part, filled$part)]
  rects <- take(rects, rects$width == parts$width[rects$part] & !is.na(rects$stroke))
  outline <- take(rects, match(part, rects$part))
  outline$fill <- fill
  style <- drawio_rect(outline)
  bands <- take(filled, duplicated(filled$part))
  band <- take(bands, match(part, bands$part))
  row <- parts$type == "row"
  first_row <- -group_max(-parts$y[row], parts$parent[row], length(part), NA)
  card <- !is.na(first_row)
  frame <- card | (parts$type == "container" & !is.na(band$part))
  outline$fill <- ifelse(card, fill, band$fill)
  style[frame] <- sprintf(
    "swimlane;collapsible=0;swimlaneLine=0;startSize=%s;swimlaneFillColor=%s;%s",
    number_text(ifelse(card, first_row - parts$y, band$height)), ifelse(card, ink$paper, fill),
    drawio_rect(outline)
  )[frame]
  style[row] <- sprintf(
    paste0(
      "shape=partialRectangle;left=0;right=0;bottom=0;movable=0;resizable=0;",
      "points=[[0,0.5],[1,0.5]];strokeColor=%s;fillColor=%s;"
    ),
    ink$rule, ifelse(fill %in% c(ink$paper, NA), "none", fill)
  )[row]
  style
}

# What belongs to no part: the title, the legend, and the labels of lines. A label is a rectangle
# with text in it.
drawio_loose <- function(rects, blocks, routes) {
  blocks <- take(blocks, blocks$part == 0)
  starts <- table_of(x = blocks$x, y = blocks$y + blocks$size, width = 0, height = 0)
  inside <- vapply(seq_along(rects$x), function(i) {
    match(TRUE, lies_within(starts, take(rects, i)))
  }, 0)
  pill <- !is.na(inside) & length(routes) > 0
  marks <- take(rects, !pill)
  words <- take(blocks, !seq_along(blocks$x) %in% inside[pill])
  c(
    drawio_vertices("mark", "", drawio_rect(marks), "1", drawio_geometry(marks)),
    drawio_vertices(
      "text", words$text, drawio_words(words), "1", drawio_geometry(text_areas(words))
    ),
    if (any(pill)) drawio_labels(take(rects, pill), take(blocks, inside[pill]), routes)
  )
}

# A label keeps its distance from the right end of its edge, which is 1 for the target's and -1 for
# the source's.
drawio_labels <- function(labels, words, routes) {
  link <- links_under(labels$x + labels$width / 2, labels$y + labels$height / 2, routes)
  routes <- routes[link]
  end <- vapply(routes, function(one) if (one$x[1] > one$x[length(one$x)]) 1 else length(one$x), 0)
  offset <- function(axis) {
    number_text(labels[[axis]] - unlist(Map(function(one, i) one[[axis]][i], routes, end)))
  }
  geometry <- sprintf(
    paste0(
      '<mxGeometry x="%d" width="%s" height="%s" relative="1" as="geometry">',
      '<mxPoint x="%s" y="%s" as="offset"/></mxGeometry>'
    ),
    ifelse(end > 1, 1L, -1L), number_text(labels$width), number_text(labels$height), offset("x"),
    offset("y")
  )
  style <- paste0(drawio_rect(labels), drawio_font(words, "middle"), "connectable=0;")
  drawio_vertices("label", words$text, style, sprintf("e%d", link), geometry)
}

# The link that passes each point. Where several join it is the last, so none hides their label.
links_under <- function(x, y, routes) {
  points <- bind_tables(routes)
  link <- rep(seq_along(routes), lengths(lapply(routes, `[[`, "x")))
  start <- which(duplicated(link, fromLast = TRUE))
  from <- take(points, start)
  to <- take(points, start + 1)
  vapply(seq_along(x), function(i) {
    off <- distance_off(x[i], y[i], from, to)
    max(link[start][off <= min(off) + 5])
  }, 0L)
}
