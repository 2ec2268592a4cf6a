# A box that feeds a dozen others is named on each of them, and not wired to it.

hub_rules <- list(least = 12, share = 0.4, named = 4)

# The widest hubs go first, while notes stay within their share of all pairs. A box keeps a line
# that is its only one, and the focus keeps all of its own.
note_hubs <- function(graph, options) {
  boxes <- graph$boxes
  links <- graph$links
  n <- length(boxes$name)
  fan <- tabulate(links$from, n)
  wanted <- graph$level %in% c("table", "process") && !options$all_lines
  hub <- wanted & fan >= hub_rules$least & (!boxes$focus | sum(boxes$focus) > 1)
  noted <- logical(length(links$from))
  for (each in which(hub)[order_by(-fan[hub])]) {
    wired <- tabulate(links$to[!noted], n)
    more <- links$from == each & wired[links$to] > 1 & !links$added & !links$removed
    if (sum(noted | more) <= hub_rules$share * length(noted)) noted <- noted | more
  }
  hubs <- lapply(members_of(links$to[noted], n), function(i) links$from[noted][i])
  boxes$also_from <- lapply(hubs, function(i) boxes$name[i])
  boxes$also <- vapply(hubs, function(i) also_from_text(boxes$title[i]), "")
  boxes$noted_on <- tabulate(links$from[noted], n)
  graph$boxes <- boxes
  graph$links <- take(links, !noted)
  graph
}

also_from_text <- function(titles) {
  rest <- length(titles) - hub_rules$named
  shown <- paste(utils::head(titles, hub_rules$named), collapse = ", ")
  if (length(titles) > 0) paste0("also from ", shown, if (rest > 0) paste(" and", rest, "more")) else ""
}
