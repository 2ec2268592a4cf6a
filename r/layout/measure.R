# Sizes of boxes, rows, lines and labels, from their text.

# A box shows its title, its place, any `listed` names, and then notes.
measure_graph <- function(graph, ruler, room = spacing$box_text) {
  boxes <- graph$boxes
  n <- length(boxes$name)
  row <- text_blocks(graph$rows$title, "row", ruler)
  boxes <- c(boxes, table_of(
    rows_width = group_max(row$width, graph$rows$box, n), detail_lines = list(character()),
    notes_width = 0, notes_height = 0, extra_width = 0
  ))
  boxes <- with_title(boxes, text_blocks(boxes$title, "title", ruler, room))
  for (note in box_notes(boxes, ruler, room)) {
    boxes <- add_note(boxes, note)
  }
  graph$boxes <- boxes
  graph$rows <- c(graph$rows, list(lines = row$lines, height = row$height + 2 * spacing$row_pad))
  graph$links <- measure_links(graph, ruler)
  graph
}

box_notes <- function(boxes, ruler, room) {
  block <- function(text, ...) text_blocks(text, "small", ruler, ...)
  said <- function(count, text) ifelse(count > 0, text, "")
  listed <- lapply(seq_len(max(lengths(boxes$listed), 0)), function(i) {
    name <- vapply(boxes$listed, `[`, "", i)
    block(ifelse(is.na(name), "", paste(intToUtf8(0x2022), name)), room, 1)
  })
  named <- boxes$noted_on
  c(list(block(boxes$place, room)), listed, list(
    block(said(boxes$inside, paste(count_of(boxes$inside, "flow"), "within"))),
    if (!is.null(named)) block(said(named, paste("named on", named, "that it feeds"))),
    if (!is.null(boxes[["also"]])) block(boxes[["also"]], min(room, spacing$note_text), 10)
  ))
}

with_title <- function(boxes, title) {
  boxes[c("title_lines", "title_width", "title_height")] <- title[c("lines", "width", "height")]
  sized(boxes)
}

add_note <- function(boxes, note) {
  if (any(note$height > 0)) {
    boxes$detail_lines <- Map(c, boxes$detail_lines, note$lines)
    boxes$notes_height <- boxes$notes_height + note$height
    boxes$notes_width <- pmax.int(boxes$notes_width, note$width)
  }
  sized(boxes)
}

sized <- function(boxes) {
  inner <- pmax.int(boxes$title_width + boxes$extra_width, boxes$rows_width, boxes$notes_width, 90)
  boxes$text_height <- boxes$title_height + boxes$notes_height
  boxes$head <- even(boxes$text_height + 2 * spacing$box_pad)
  boxes$width <- inner + 2 * spacing$pad + 2
  boxes
}

# Where the colour of each table tells its database, or all are in one, the legend or caption says
# so; and so it does for the only system. A small picture has room to say it on each box.
say_place_once <- function(graph) {
  boxes <- graph$boxes
  if (graph$level %in% c("table", "column")) {
    places <- unique(boxes$place)
    distinct <- length(box_palette[[1]])
    told <- length(places) == length(unique(boxes$key)) && length(places) <= distinct
    large <- length(boxes$name) > 30
    if (length(places) == 1) graph$place <- places
    if (length(places) == 1 || (told && large)) {
      graph$boxes$place[] <- ""
    } else if (large && all(boxes$system == boxes$system[1])) {
      graph$place <- boxes$system[1]
      graph$boxes$place <- boxes$database
    }
  }
  graph
}

measure_links <- function(graph, ruler) {
  links <- graph$links
  links$junction <- links$junction_label <- links$label
  if (has_cards(graph)) {
    links$junction_label[] <- ""
  } else if (graph$level == "schema" && is.null(graph$path)) {
    links$junction[] <- links$junction_label[] <- ""
  } else if (is.null(graph$path)) {
    links <- name_junctions(graph)
  }
  label <- text_blocks(links$junction_label, "small", ruler, spacing$label_text, 4)
  labelled <- label$height > 0
  c(links, list(
    label_lines = label$lines, label_width = (label$width + 16) * labelled,
    label_height = (label$height + 6) * labelled,
    weight = pmax.int(line_weight(links$count), 2 * is_ordered(links))
  ))
}

line_weight <- function(count) {
  pmin.int(1.25 + round(2 * log2(count)) / 4, 6)
}

# Even heights put every centre on a whole pixel.
even <- function(x) {
  2 * ceiling(x / 2)
}
