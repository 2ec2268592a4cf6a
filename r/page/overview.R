# The overview of a paged picture: a card for each subject area, with a row for each of its pages.

is_overview <- function(graph) {
  identical(graph$kind, "overview")
}

has_cards <- function(graph) {
  (graph$level == "column" || is_overview(graph)) && is.null(graph$path)
}

box_noun <- function(graph) {
  if (graph$level == "column") "table" else graph$level
}

box_nouns <- function(graph) {
  paste0(box_noun(graph), if (graph$level == "process") "es" else "s")
}

# A single area would be one card with no line. So its pages, if they are few and each has boxes of
# its own, get a card each.
shows_pages <- function(graph, index, home) {
  pages <- seq_along(index$area)
  whole <- !is_overview(graph) && !any(graph$boxes$piece) && all(pages %in% home)
  whole && max(index$area) == 1 && length(pages) %in% 2:8
}

# Where the lines between areas do not fit, it is a plain table of contents.
overview_graph <- function(graph, pages, index, home, ruler, options) {
  caption <- graph$caption
  if (!is_overview(graph)) {
    sizes <- c(count_of(max(index$area), "subject area"), count_of(length(pages), "page"))
    sizes <- paste(sizes, collapse = " on ")
    caption <- sentences(page_counts(graph, options), sizes, graph$left_out)
  }
  rows <- page_rows(graph, pages, index)
  if (shows_pages(graph, index, home)) {
    index$area <- rows$box <- seq_along(pages)
    index$name <- index$title
    rows$title <- sub("^[0-9]+: ", "", rows$title)
  }
  area <- index$area[home]
  links <- area_links(graph$links, area, index$name[first_of(index$area)])
  overview <- measure_graph(list(
    level = graph$level, title = graph[["title"]], kind = "overview", caption = caption,
    boxes = area_boxes(graph, index, area), rows = rows, links = links
  ), ruler)
  if (length(links$from) > 0 && is.null(fit_graph(overview, ruler, options))) {
    overview$links <- take(overview$links, FALSE)
    overview$caption <- paste(caption, "The flows between areas are on their pages.")
  }
  overview
}

area_boxes <- function(graph, index, area) {
  boxes <- graph$boxes
  first <- first_of(index$area)
  n <- length(first)
  counted <- !duplicated(pair_rank(area, match(boxes$name, boxes$name)))
  nouns <- c(box_noun(graph), box_nouns(graph))
  if (is_overview(graph)) nouns <- c("subject area", "subject areas")
  table_of(
    name = index$name[first], title = index$name[first], page = index$file[first],
    place = count_of(tabulate(area[counted], n), nouns[1], nouns[2]), key = "", kind = "group",
    colour = ink$line, tagged = strongest_tag(boxes$tagged, area, n),
    focus = tabulate(area[boxes$focus], n) > 0, inside = 0
  )
}

# A row gives its page's busiest boxes; or the first and last, if that page is itself contents.
page_rows <- function(graph, pages, index) {
  holds <- vapply(pages, function(page) {
    own <- !page$boxes$stub
    title <- page$boxes$title[own]
    if (is_overview(graph)) {
      return(paste(unique(title[c(1, length(title))]), collapse = " to "))
    }
    busy <- tabulate(c(page$links$from, page$links$to), length(own))[own]
    name <- page$boxes$name[own]
    lead <- which(own)[match(name[which.max(busy)], name)]
    column <- page$rows$title[match(lead, page$rows$box)]
    from <- if (isTRUE(page$boxes$piece[lead]) && !is.na(column)) paste0(" (from ", column, ")")
    others <- length(unique(name)) - 1
    paste0(page$boxes$title[lead], from, if (others > 0) paste(" and", others, "more"))
  }, "")
  number <- sequence(tabulate(index$area))
  rows <- list(
    box = index$area, name = index$title, title = paste0(number, ": ", holds), page = index$file,
    focus = vapply(pages, function(page) any(page$boxes$focus & !page$boxes$stub), NA),
    tagged = vapply(pages, function(page) max(page$boxes$tagged[!page$boxes$stub], 0), 0)
  )
  take(rows, tabulate(index$area)[index$area] > 1)
}

area_links <- function(links, area, names) {
  between <- function(weight) joined_pairs(area[links$from], area[links$to], as.numeric(weight))
  pairs <- between(links$count)
  fed <- between(links$direct)$weight
  if (is.null(links[["ordered"]])) {
    return(plain_links(pairs$from, pairs$to, names, pairs$weight, fed > 0))
  }
  # Between areas of processes, a line counts those that feed another. A call feeds nothing.
  found <- plain_links(pairs$from, pairs$to, names, pmax(fed, 1), fed > 0)
  c(found, list(ordered = fed == 0 & between(links$ordered)$weight > 0))
}
