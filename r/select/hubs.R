# A box that feeds a dozen others, or half as many in a large picture, is
# named on each of them, and not wired to it.

hub_rules <- list(
  small = list(least = 12, share = 0.5), large = list(least = 6, share = 0.4), named = 8
)

# The widest hubs go first, while notes stay within their share of all pairs. A box keeps its main
# line, and the focus keeps all of its own.
note_hubs <- function(graph, options) {
  boxes <- graph$boxes
  links <- graph$links
  n <- length(boxes$name)
  fan <- tabulate(links$from, n)
  wanted <- graph$level %in% c("table", "process") && !options$all_lines
  rules <- hub_rules[[if (has_too_many_lines(graph, options)) "large" else "small"]]
  hub <- wanted & fan >= rules$least & (!boxes$focus | sum(boxes$focus) > 1)
  sorted <- order_by(!links$direct, -links$count, fan[links$from])
  main <- seq_along(sorted) %in% sorted[!duplicated(links$to[sorted])]
  stated <- graph$level == "process" & (!links$direct | is_ordered(links))
  stays <- main | links$added | links$removed | stated
  noted <- logical(length(links$from))
  for (each in which(hub)[order_by(-fan[hub])]) {
    more <- links$from == each & !stays
    if (sum(noted | more) <= rules$share * length(noted)) noted <- noted | more
  }
  hubs <- members_of(links$to[noted], n, links$from[noted])
  boxes$also_from <- lapply(hubs, function(i) boxes$name[i])
  short <- if (graph$level == "table") short_table_names(boxes, hub) else boxes$title
  boxes$also <- vapply(hubs, function(i) also_from_text(short[i]), "")
  graph$noted <- take(links[c("source", "target", "count")], noted)
  boxes$noted_on <- tabulate(links$from[noted], n)
  graph$boxes <- boxes
  graph$links <- take(links, !noted)
  graph
}

# As many parts of each name as tell the hubs apart.
short_table_names <- function(boxes, hub) {
  short <- boxes$table
  for (longer in list(boxes$title, join_present(boxes[c("database", "title")], "."), boxes$name)) {
    folded <- fold_ascii(short)
    alike <- folded %in% folded[hub][duplicated(folded[hub])]
    short[alike] <- longer[alike]
  }
  short
}

also_from_text <- function(titles) {
  if (length(titles) == 0) {
    return("")
  }
  rest <- length(titles) - hub_rules$named
  shown <- paste(at_most(titles, hub_rules$named), collapse = ", ")
  more <- if (rest > 0) paste(" and", rest, "more")
  paste0("also from ", shown, more)
}
