# One 16:9 page. What does not fit is folded and counted, and text keeps its size.

# `graph_at` gives the measured graph of a level.
slide_page <- function(graph_at, level, stem, ruler, options) {
  graph <- graph_at(level)
  page <- fit_graph(graph, ruler, options)
  if (is.null(page) && level == "column") {
    graph <- graph_at("table")
    graph$left_out <- c(graph$left_out, "Columns are folded into their tables to fit")
    page <- fit_graph(graph, ruler, options)
  }
  if (is.null(page) && graph$level == "table" && sum(graph$boxes$focus) != 1) {
    none <- character(length(graph$boxes$name))
    page <- list(estate = map_estate(graph, none, none))
  }
  c(if (is.null(page)) fold_to_fit(graph, ruler, options) else page, list(file = stem))
}

# Keeps as many boxes as fit: those nearest the focus, and then the busiest.
fold_to_fit <- function(graph, ruler, options) {
  links <- graph$links
  n <- length(graph$boxes$name)
  ends <- c(links$from, links$to)
  others <- c(links$to, links$from)
  nearness <- settle(n * graph$boxes$focus, function(near) {
    pmax(near, group_max(near[others] - 1, ends, n))
  })
  sorted <- order_by(-nearness, -tabulate(ends, n))
  for (kept in rev(unique(c(seq_len(min(n, 40)), min(n, 50), min(n, 60))))) {
    folded <- keep_boxes(graph, sort(sorted[seq_len(kept)]), ruler)
    page <- fit_graph(folded, ruler, options, force = kept == 1)
    if (!is.null(page)) break
  }
  page
}

keep_boxes <- function(graph, box, ruler) {
  links <- graph$links
  n <- length(graph$boxes$name)
  lost <- function(own, other, noun) {
    count <- tabulate(own[!other %in% box], n)[box]
    ifelse(count > 0, count_of(count, noun), "")
  }
  note <- join_present(
    list(lost(links$to, links$from, "more input"), lost(links$from, links$to, "more output")), ", "
  )
  nouns <- paste("more", c(box_noun(graph), box_nouns(graph)))
  folded <- count_of(n - length(box), nouns[1], nouns[2])
  graph$left_out <- c(graph$left_out, paste("Folded to fit:", folded))
  graph$boxes <- add_note(take(graph$boxes, box), text_blocks(note, "small", ruler))
  links[c("from", "to")] <- lapply(links[c("from", "to")], match, box)
  graph$links <- take(links, !is.na(links$from + links$to))
  graph
}
