# What surrounds the graph: the title above it and the legend below.

page_frame <- function(graph, ruler, options) {
  margin <- spacing$margin
  inner <- max(graph$width, 520)
  title <- paste(capitalise(graph$level), "data flow")
  if (is_overview(graph) || !is.null(graph$heading)) {
    title <- paste0(title, ": ", c(graph$heading, "overview")[1])
  }
  heading <- text_blocks(title, "heading", ruler, inner, 1)
  caption <- text_blocks(page_caption(graph, options), "caption", ruler, inner, 4)
  caption_top <- margin - 8 + text_styles$heading$leading
  top <- caption_top + caption$height + 26
  rule <- top + graph$height + 28
  legend <- legend_marks(legend_entries(graph), ruler, inner, rule + 14)
  marks <- legend$marks
  marks$rects <- bind_tables(list(marks$rects, rect_marks(margin, rule, inner, 1, ink$rule)))
  marks$texts <- bind_tables(list(
    text_marks(heading$lines, margin, margin - 8, "heading"),
    text_marks(caption$lines, margin, caption_top, "caption"), marks$texts
  ))
  list(
    title = title, width = inner + 2 * margin, height = legend$bottom + 16,
    left = margin + (inner - graph$width) %/% 2, top = top, marks = marks
  )
}

capitalise <- function(word) {
  paste0(LETTERS[match(substr(word, 1, 1), letters)], substring(word, 2))
}

page_caption <- function(graph, options) {
  if (is_overview(graph)) {
    return(graph$caption)
  }
  stubs <- sum(graph$boxes$stub)
  counts <- c(
    count_of(length(unique(graph$boxes$name[!is_stub(graph$boxes)])), box_noun(graph)),
    if (stubs > 0) paste(stubs, "from other pages"),
    if (length(graph$rows$name) > 0) count_of(length(graph$rows$name), "column"),
    count_of(sum(graph$links$count, graph$boxes$inside), "flow")
  )
  join_present(list(paste(counts, collapse = ", "), describe_filter(options)), " ")
}

legend_entries <- function(graph) {
  boxes <- graph$boxes
  links <- graph$links
  entry <- function(text, mark, colour, weight = 1.5) {
    table_of(text = text, mark = mark, colour = colour, weight = weight)
  }
  key <- first_of(dense_rank(boxes$key))
  key <- key[nzchar(boxes$key[key]) | !is_overview(graph)]
  shown <- utils::head(key, length(unlist(box_palette)))
  hidden <- length(key) - length(shown)
  counts <- if (length(links$count) > 0) unique(range(links$count))
  single <- graph$level == "column" && !is_overview(graph)
  flow <- if (single) "Direct flow" else count_of(counts, "column")
  bind_tables(list(
    entry(boxes$key[shown], "swatch", boxes$colour[shown]),
    if (is_overview(graph)) entry("Subject area, with its pages", "swatch", ink$line),
    if (any(boxes$stub)) entry("On another page", "stub", ink$line),
    if (hidden > 0) entry(paste("and", hidden, "more"), "none", NA),
    if (any(boxes$focus)) entry("Focus", "focus", ink$focus),
    if (any(links$direct)) entry(flow, "line", ink$line, line_weight(counts)),
    if (!all(links$direct)) entry("Indirect flow", "dashed", ink$line),
    if (any(links$added)) entry("Added", "line", ink$added),
    if (any(links$removed)) entry("Removed", "dashed", ink$removed),
    if (any(links$back)) entry("Way back in a cycle", "back", ink$back),
    if (any(links$label_height > 0)) entry("Process", "label", ink$label, 1)
  ))
}

legend_marks <- function(entries, ruler, width, top) {
  text <- text_blocks(entries$text, "small", ruler, 260, 1)
  is_line <- entries$mark %in% c("line", "dashed", "back")
  symbol <- ifelse(is_line, 34, 20) * (entries$mark != "none")
  size <- symbol + 7 + text$width + 20
  line <- fill_lines(size, width + 20)
  x <- spacing$margin + stack_offsets(size, line)
  y <- top + 24 * (line - 1)
  fill <- ifelse(entries$mark == "focus", ink$highlight, ink$paper)
  swatch <- entries$mark == "swatch"
  fill[swatch] <- tint(entries$colour[swatch], 0.2)
  pill <- entries$mark == "label"
  rects <- rect_marks(x, y + 1, 20, 14, fill, entries$colour, 2 - pill, 3 + 4 * pill)
  rects$dashed <- entries$mark == "stub"
  lines <- take(c(entries, list(x = x, y = y + 8)), is_line)
  back <- lines$mark == "back"
  points <- list(
    link = rep(seq_along(back), each = 2), y = rep(lines$y, each = 2),
    x = as.numeric(rbind(lines$x + 34 * back, lines$x + 34 * !back))
  )
  marks <- line_marks(points, lines$weight, lines$colour, lines$mark == "dashed", 0)
  marks$rects <- take(rects, !is_line & symbol > 0)
  marks$texts <- text_marks(text$lines, x + symbol + 7, y, "small")
  list(marks = marks, bottom = max(y) + 24)
}

# The line on which each entry falls when lines are filled from the left.
fill_lines <- function(size, width) {
  line <- rep(1, length(size))
  for (i in seq_along(size)[-1]) {
    before <- seq_len(i - 1)
    used <- sum(size[before][line[before] == line[i - 1]])
    line[i] <- line[i - 1] + (used + size[i] > width)
  }
  line
}
