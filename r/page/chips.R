# A chip stands for a source that is made on another page, or of nothing. It has one line: its
# title, and `aside` that the page that it is from, unless its title tells.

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
