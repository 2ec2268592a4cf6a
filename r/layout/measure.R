# Sizes of boxes, rows, lines and labels, from their text.

measure_graph <- function(graph, ruler) {
  boxes <- graph$boxes
  note <- ifelse(boxes$inside > 0, paste(count_of(boxes$inside, "flow"), "within"), "")
  title <- text_blocks(boxes$title, "title", ruler)
  place <- text_blocks(boxes$place, "small", ruler)
  note <- text_blocks(note, "small", ruler)
  row <- text_blocks(graph$rows$title, "row", ruler)
  widest_row <- group_max(row$width, graph$rows$box, length(boxes$name))
  text_height <- title$height + place$height + note$height
  graph$boxes <- c(boxes, list(
    title_lines = title$lines, detail_lines = Map(c, place$lines, note$lines),
    title_height = title$height, text_height = text_height,
    head = even(text_height + 2 * spacing$box_pad),
    width = pmax(title$width, place$width, note$width, widest_row, 90) + 2 * spacing$pad + 2
  ))
  graph$rows <- c(graph$rows, list(lines = row$lines, height = row$height + 2 * spacing$row_pad))
  graph$links <- c(graph$links, measure_links(graph$links, has_cards(graph), ruler))
  graph
}

measure_links <- function(links, cards, ruler) {
  shown <- if (cards) character(length(links$label)) else links$label
  label <- text_blocks(shown, "small", ruler, spacing$label_text, 3)
  labelled <- label$height > 0
  list(
    label_lines = label$lines, label_width = (label$width + 16) * labelled,
    label_height = (label$height + 6) * labelled, weight = line_weight(links$count)
  )
}

line_weight <- function(count) {
  pmin(1.25 + round(2 * log2(count)) / 4, 6)
}

# Even heights put every centre on a whole pixel.
even <- function(x) {
  2 * ceiling(x / 2)
}
