# A chip stands for a source that is made on another page, or of nothing. It has one line: its
# title, and `aside` that the page that it is from, unless its title tells. One made of nothing
# counts its other lines there. Among cards that name their databases, a chip names its own on a
# second line, or it would widen all the cards of its layer.

with_chips <- function(graph, area, ruler, options) {
  boxes <- graph$boxes
  placed <- graph$level %in% c("table", "column") & nzchar(boxes$place)
  database <- ifelse(placed, as_utf8(boxes$database), "")
  below <- if (has_cards(graph)) database else character(length(database))
  title <- join_present(list(ifelse(nzchar(below), "", database), boxes$title), ".")
  style <- if (has_cards(graph)) "title" else "row"
  said <- ifelse(says_area(boxes, area), "", short_names(area, ruler))
  count <- ifelse(graph$line_counts > 1, paste0("+", strrep("8", nchar(graph$line_counts))), "")
  aside <- text_blocks(ifelse(graph$unfed, count, pointer(said, 88)), "small", ruler)
  extra <- aside$width + spacing$pad * (aside$width > 0)
  # The smallest page must hold a chip beside the widest label and box.
  room <- min(spacing$chip_text, options$max_side - spacing$beside_chip - max(extra))
  title <- text_blocks(title, style, ruler, room)
  below <- text_blocks(below, "small", ruler, room, 1)
  graph$chips <- list(
    title_lines = title$lines, title_height = title$height, detail_lines = below$lines,
    text_height = title$height + below$height, pointer_top = title$height * (below$height > 0),
    width = pmax(title$width, ifelse(below$height > 0, below$width, title$width) + extra)
  )
  graph
}

# Whether a chip's title tells its area, which has the name of its schema, family or database.
says_area <- function(boxes, area) {
  part <- function(name) as_utf8(boxes[[name]])[seq_along(area)]
  placed <- nzchar(boxes$place)
  database <- ifelse(placed, part("database"), "")
  start <- family_start(area)
  starts <- function(title) endsWith(area, "*") & startsWith(fold_ascii(title), start)
  in_family <- starts(boxes$title) | starts(paste0(database, ".", boxes$title))
  named <- area == database | area == paste0(database, ".", part("schema"))
  (area == part("schema") | area == paste(part("schema"), "and more") | named | in_family) %in% TRUE
}

as_chips <- function(boxes, chips) {
  chip <- boxes$stub
  for (name in c("title_lines", "title_height", "detail_lines", "text_height")) {
    boxes[[name]][chip] <- chips[[name]][chip]
  }
  boxes$pointer_top <- chips$pointer_top * chip
  boxes$head[chip] <- even(chips$text_height[chip] + spacing$chip - text_styles$row$leading)
  boxes$width[chip] <- pmax(chips$width, boxes$rows_width)[chip] + 2 * spacing$pad + 2
  boxes
}

short_names <- function(names, ruler) {
  vapply(text_blocks(names, "small", ruler, spacing$page_text, 1)$lines, paste, "", collapse = "")
}

pointer <- function(short_name, number) {
  form <- ifelse(nzchar(short_name), " (%d)", "p. %d")
  text <- trimws(numbered(short_name, rep_len(number, length(short_name)), form))
  ifelse(nzchar(text), paste(intToUtf8(0x203a), text), "")
}
