# What surrounds the graph: the title above it and the legend below.

# The caption and the legend, broken into lines. `least` is the height that the page needs.
measure_frame <- function(graph, ruler, options) {
  margin <- spacing$margin
  inner <- max(graph$width, if (options$fit == "slide") options$max_side - 2 * margin else 520)
  caption <- text_blocks(page_caption(graph, options), "caption", ruler, inner, 5)
  caption_top <- margin - 8 + text_styles$heading$leading
  top <- caption_top + caption$height + 26
  entries <- measure_legend(legend_entries(graph, options), ruler, inner)
  list(
    inner = inner, caption = caption, caption_top = caption_top, top = top, entries = entries,
    least = top + graph$height + 58 + 24 * max(entries$line)
  )
}

# A slide has its own size, with the graph in the middle.
page_frame <- function(graph, ruler, options) {
  margin <- spacing$margin
  frame <- measure_frame(graph, ruler, options)
  inner <- frame$inner
  title <- page_title(graph)
  heading <- text_blocks(title, "heading", ruler, inner, 1)
  spare <- max((options$fit == "slide") * options$max_height - frame$least, 0)
  rule <- frame$top + graph$height + 28 + spare
  marks <- legend_marks(frame$entries, rule + 14)
  marks$rects <- bind_tables(list(marks$rects, rect_marks(margin, rule, inner, 1, ink$rule)))
  marks$texts <- bind_tables(list(
    text_marks(heading$lines, margin, margin - 8, "heading"),
    text_marks(frame$caption$lines, margin, frame$caption_top, "caption"), marks$texts
  ))
  list(
    title = title, width = inner + 2 * margin, height = frame$least + spare,
    left = margin + (inner - graph$width) %/% 2, top = frame$top + spare %/% 2, marks = marks
  )
}

page_title <- function(graph) {
  level <- if (graph$level == "drill") "Drill-down" else capitalise(graph$level)
  part <- c(graph$heading, if (is_overview(graph)) "overview", "")[1]
  join_present(list(c(graph[["title"]], paste(level, "data flow"))[1], part), ": ")
}

capitalise <- function(word) {
  paste0(LETTERS[match(substr(word, 1, 1), letters)], substring(word, 2))
}

page_caption <- function(graph, options) {
  if (!is.null(graph[["caption"]])) {
    return(graph[["caption"]])
  }
  noted <- sum(lengths(graph$boxes$also_from[!is_stub(graph$boxes)]))
  notes <- count_of(noted, "line from a hub is a note", "lines from hubs are notes")
  made_in <- sprintf("Made in %s", setdiff(graph$boxes$made_in[!is_stub(graph$boxes)], ""))
  sentences(page_counts(graph, options), made_in, if (noted > 0) notes, graph$left_out)
}

page_counts <- function(graph, options) {
  stub <- is_made_elsewhere(graph$boxes)
  flows <- sum(graph$links$count, graph$boxes$inside, graph$noted$count)
  own <- length(unique(graph$boxes$name[!stub]))
  counts <- c(
    paste(c(count_of(own, box_noun(graph), box_nouns(graph)), graph$place), collapse = " in "),
    if (any(stub)) paste(sum(stub), "from other pages"),
    if (length(graph$rows$name) > 0) count_of(length(graph$rows$name), "column"),
    if (graph$level != "process") count_of(flows, "flow")
  )
  join_present(list(paste(counts, collapse = ", "), describe_filter(options)), " ")
}

legend_entry <- function(text, mark, colour, weight = 1.5) {
  table_of(text = text, mark = mark, colour = colour, weight = weight)
}

legend_entries <- function(graph, options) {
  bind_tables(c(box_entries(graph), tag_entries(graph, options), line_entries(graph)))
}

tag_entries <- function(graph, options) {
  shown <- shown_tags(graph)
  if (length(shown) > 0) {
    list(legend_entry(tag_words(options)[shown], tag_states$state[shown], NA))
  } else if (nzchar(options$tag)) {
    list(legend_entry(paste("Nothing here is marked as", options$tag), "none", NA))
  }
}

box_entries <- function(graph) {
  boxes <- graph$boxes
  fields <- c("key", "colour", "focus")
  units <- bind_tables(list(boxes[fields], graph$containers[fields]))
  keyed <- take(units, !is.na(units$key) & (nzchar(units$key) | !is_overview(graph)))
  key <- first_of(dense_rank(keyed$key))
  shown <- at_most(key, length(unlist(box_palette)))
  counted <- any(startsWith(c(boxes$aside, ""), "+"))
  kinds <- intersect(box_looks$kind, boxes$kind)
  if (all(kinds %in% c("table", "process"))) kinds <- character()
  list(
    legend_entry(keyed$key[shown], "swatch", keyed$colour[shown]),
    if (length(key) > length(shown)) {
      legend_entry(paste("and", length(key) - length(shown), "more"), "none", NA)
    },
    legend_entry(capitalise(kinds), kinds, ink$line),
    if (is_overview(graph) && has_cards(graph)) {
      legend_entry("Subject area, with its pages", "swatch", ink$line)
    },
    if (any(is_made_elsewhere(boxes))) legend_entry("From another page", "stub", ink$line),
    if (counted) legend_entry("+2: lines not drawn here", "none", NA),
    if (any(units$focus)) legend_entry("Focus", "focus", ink$focus)
  )
}

line_entries <- function(graph) {
  links <- graph$links
  counts <- if (length(links$count) > 0) unique(range(links$count))
  flow <- if (graph$level == "column" && !is_overview(graph)) {
    "Direct flow"
  } else if (graph$level == "process" && is_overview(graph)) {
    count_of(counts, "pair of processes", "pairs of processes")
  } else {
    count_of(counts, if (graph$level == "process") "table" else "column")
  }
  indirect <- if (graph$level == "process") "Calls" else "Indirect flow"
  list(
    if (any(links$direct)) legend_entry(flow, "line", ink$line, line_weight(counts)),
    if (any(is_dashed(links))) legend_entry(indirect, "dashed", ink$line),
    if (any(links$ordered)) legend_entry("Then runs, as stated", "line", ink$order, 2),
    if (any(links$added)) legend_entry("Added", "line", ink$added),
    if (any(links$removed)) legend_entry("Removed", "dashed", ink$removed),
    if (any(links$back)) legend_entry("Way back in a cycle", "back", ink$back),
    if (any(links$label_height > 0)) legend_entry("Process", "label", ink$label, 1)
  )
}

measure_legend <- function(entries, ruler, width) {
  text <- text_blocks(entries$text, "small", ruler, 260, 1)
  is_line <- entries$mark %in% c("line", "dashed", "back")
  tagged <- match(entries$mark, tag_states$state, 0)
  symbol <- ifelse(is_line, 34, ifelse(tagged > 0, 9, 20)) * (entries$mark != "none")
  size <- symbol + 7 + text$width + 20
  c(entries, list(
    lines = text$lines, is_line = is_line, tagged = tagged, symbol = symbol, size = size,
    line = fill_lines(size, width + 20)
  ))
}

legend_marks <- function(entries, top) {
  x <- spacing$margin + stack_offsets(entries$size, entries$line)
  y <- top + 24 * (entries$line - 1)
  fill <- ifelse(entries$mark == "focus", ink$highlight, ink$paper)
  look <- looks_of(entries$mark)
  swatch <- entries$mark %in% c("swatch", box_looks$kind)
  fill[swatch] <- tint(entries$colour[swatch], look$tint[swatch])
  pill <- entries$mark == "label"
  radius <- ifelse(pill, 7, pmin.int(look$radius / 2, 7))
  rects <- rect_marks(x, y + 1, 20, 14, fill, entries$colour, look$weight - pill, radius)
  rects$dashed <- entries$mark == "stub"
  lines <- take(c(entries, list(x = x, y = y + 8)), entries$is_line)
  back <- lines$mark == "back"
  points <- list(
    link = rep(seq_along(back), each = 2), y = rep(lines$y, each = 2),
    x = as.numeric(rbind(lines$x + 34 * back, lines$x + 34 * !back))
  )
  marks <- line_marks(points, lines$weight, lines$colour, lines$mark == "dashed", 0)
  marks$rects <- bind_tables(list(
    take(rects, !entries$is_line & entries$symbol > 0 & entries$tagged == 0),
    tag_dots(entries$tagged, x + 12, y + 8)
  ))
  marks$texts <- text_marks(entries$lines, x + entries$symbol + 7, y, "small")
  marks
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
