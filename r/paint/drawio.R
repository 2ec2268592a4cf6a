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
# with text in it, and moves with the nearest end of a line: of the last, where several join, so
# that none is drawn over it.
drawio_loose <- function(rects, blocks, routes) {
  blocks <- take(blocks, blocks$part == 0)
  starts <- table_of(x = blocks$x, y = blocks$y + blocks$size, width = 0, height = 0)
  inside <- vapply(seq_along(rects$x), function(i) {
    match(TRUE, lies_within(starts, take(rects, i)))
  }, 0)
  pill <- !is.na(inside) & length(routes) > 0
  labels <- take(rects, pill)
  words <- take(blocks, inside[pill])
  ends <- function(axis) unlist(lapply(routes, function(one) one[[axis]][c(1, length(one$x))]))
  x <- ends("x")
  y <- ends("y")
  end <- as.integer(unlist(Map(
    function(right, middle) order_by(abs(x - right) + 4 * abs(y - middle), -seq_along(x))[1],
    labels$x + labels$width, labels$y + labels$height / 2
  )))
  geometry <- sprintf(
    paste0(
      '<mxGeometry x="%d" width="%s" height="%s" relative="1" as="geometry">',
      '<mxPoint x="%s" y="%s" as="offset"/></mxGeometry>'
    ),
    1L - 2L * end %% 2L, number_text(labels$width), number_text(labels$height),
    number_text(labels$x - c(x, 0)[end]), number_text(labels$y - c(y, 0)[end])
  )
  rects <- take(rects, !pill)
  blocks <- take(blocks, !seq_along(blocks$x) %in% inside[pill])
  c(
    drawio_vertices("mark", "", drawio_rect(rects), "1", drawio_geometry(rects)),
    drawio_vertices(
      "text", blocks$text, drawio_words(blocks), "1", drawio_geometry(text_areas(blocks))
    ),
    drawio_vertices(
      "label", words$text,
      paste0(drawio_rect(labels), drawio_font(words, "middle"), "connectable=0;"),
      sprintf("e%d", (end + 1L) %/% 2L), geometry
    )
  )
}
