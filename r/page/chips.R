# A chip stands for a source that is made on another page, or of nothing. It has one line: its
# title, and `aside` that the page that it is from, unless its title tells.

# On the page of a schema, a box of its own need not name that.
with_chips <- function(graph, area, ruler, options) {
  boxes <- graph$boxes
  placed <- graph$level %in% c("table", "column") & nzchar(boxes$place)
  title <- join_present(list(ifelse(placed, as_utf8(boxes$database), ""), boxes$title), ".")
  style <- if (has_cards(graph)) "title" else "row"
  said <- ifelse(says_area(boxes, area), "", short_names(area, ruler))
  extra <- text_blocks(pointer(said, 88), "small", ruler)$width + spacing$pad
  # The smallest page must hold a chip beside the widest label and box.
  room <- min(spacing$chip_text, options$max_side - spacing$beside_chip - max(extra))
  graph$chips <- c(text_blocks(title, style, ruler, room), list(extra_width = extra))
  told <- graph$level %in% c("table", "column") & is_of_schema(area, as_utf8(boxes$schema))
  if (any(told)) {
    title <- ifelse(told, boxes$table, boxes$title)
    graph$boxes <- with_title(boxes, text_blocks(title, "title", ruler))
  }
  graph
}

is_of_schema <- function(area, schema) {
  area == schema | area == paste("Rest of", schema) | startsWith(area, paste0(schema, "."))
}

says_area <- function(boxes, area) {
  schema <- as_utf8(boxes$schema)[seq_along(area)]
  start <- sub("[*]$", "", area, perl = TRUE)
  in_family <- start != area & startsWith(boxes$title, start)
  (area == schema | area == paste(schema, "and more") | in_family) %in% TRUE
}

as_chips <- function(boxes, chips) {
  chip <- boxes$stub
  inner <- pmax(chips$width + chips$extra_width, boxes$rows_width)
  boxes$title_lines[chip] <- chips$lines[chip]
  boxes$detail_lines[chip] <- list(character())
  boxes$text_height[chip] <- chips$height[chip]
  boxes$head[chip] <- even(chips$height[chip] + spacing$chip - text_styles$row$leading)
  boxes$width[chip] <- inner[chip] + 2 * spacing$pad + 2
  boxes
}

short_names <- function(names, ruler) {
  vapply(text_blocks(names, "small", ruler, spacing$page_text, 1)$lines, paste, "", collapse = "")
}

pointer <- function(short_name, number) {
  text <- trimws(numbered(short_name, rep_len(number, length(short_name))))
  ifelse(nzchar(text), paste(intToUtf8(0x203a), text), "")
}
