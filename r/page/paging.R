# Cuts a measured graph that does not fit into pages. A page is a graph that fits, with a `file`
# (no extension), a `heading` and a `kind`. A box's `page` is the file that it refers to.

# The overview comes first, and has the picture's own name.
graph_pages <- function(graph, stem, ruler, options, tier = 1) {
  whole <- fit_graph(graph, ruler, options)
  if (!is.null(whole)) {
    return(list(c(whole, list(file = stem))))
  }
  graph <- index_graph(split_cards(graph, ruler, options))
  area <- if (is_overview(graph)) {
    rep("Contents", length(graph$boxes$name))
  } else {
    subject_areas(graph$boxes, graph$links, graph$hubs)
  }
  graph$pointer_width <- text_blocks(pointer(short_names(area, ruler), 88), "small", ruler)$width
  areas <- members_of(dense_rank(area), length(unique(area)))
  by_area <- lapply(areas, fit_sheets, graph, ruler, options)
  sheets <- unlist(by_area, recursive = FALSE)
  prefix <- if (tier == 1) stem else paste0(stem, "._", tier)
  index <- page_index(area[vapply(areas, `[`, 0, 1)], lengths(by_area), prefix, ruler)
  homes <- lapply(sheets, `[[`, "home")
  home <- rep(seq_along(sheets), lengths(homes))[match(seq_along(area), unlist(homes))]
  pages <- lapply(seq_along(sheets), function(i) name_page(sheets[[i]], i, index, home))
  overview <- overview_graph(graph, pages, index, home, ruler, options)
  c(graph_pages(overview, stem, ruler, options, tier + 1), pages)
}

# A card too tall for any page becomes several, each with a run of its rows.
split_cards <- function(graph, ruler, options) {
  rows <- graph$rows
  n <- length(graph$boxes$name)
  tall <- group_sum(rows$height, rows$box, n) > options$max_side - 450
  if (!any(tall)) {
    return(graph)
  }
  run <- stack_offsets(rows$height, rows$box) %/% (options$max_side - 550) * tall[rows$box]
  pieces <- group_max(run, rows$box, n) + 1
  first <- cumsum(pieces) - pieces + 1
  box <- rep(seq_len(n), pieces)
  note <- ifelse(tall[box], sprintf("Part %d of %d", sequence(pieces), pieces[box]), "")
  graph$boxes <- add_note(take(graph$boxes, box), text_blocks(note, "small", ruler))
  graph$boxes$piece <- tall[box]
  graph$rows$box <- first[rows$box] + run
  piece <- function(box, row) first[box] + c(0, run)[row + 1]
  graph$links$from <- piece(graph$links$from, graph$links$from_row)
  graph$links$to <- piece(graph$links$to, graph$links$to_row)
  graph
}

add_note <- function(boxes, note) {
  boxes$detail_lines <- Map(c, boxes$detail_lines, note$lines)
  boxes$text_height <- boxes$text_height + note$height
  boxes$head <- boxes$head + note$height
  boxes$width <- pmax(boxes$width, note$width + 2 * spacing$pad + 2)
  boxes
}

# With this, cutting out a page costs no more in a large graph than in a small one.
index_graph <- function(graph) {
  n <- length(graph$boxes$name)
  c(graph, list(
    hubs = find_hubs(graph$links, n), rows_of = members_of(graph$rows$box, n),
    leaving = members_of(graph$links$from, n), arriving = members_of(graph$links$to, n),
    load = card_heights(graph)
  ))
}

# A cut link is drawn at both of its ends, but not at a hub, which its stubs would swamp.
links_around <- function(graph, home) {
  link <- unique(c(integer(), unlist(graph$leaving[home]), unlist(graph$arriving[home])))
  link <- link[order_by(link)]
  from <- graph$links$from[link]
  to <- graph$links$to[link]
  spreads <- graph$hubs$from[from]
  gathers <- graph$hubs$to[to] & !spreads
  link[(from %in% home & !spreads) | (to %in% home & !gathers)]
}

# Halves the boxes until they fit. A single box that does not has its links spread over pages.
fit_sheets <- function(home, graph, ruler, options, link = links_around(graph, home),
                       all_rows = TRUE) {
  least <- length(home) == 1 && length(link) <= 1 && !all_rows
  sheet <- fit_graph(cut_out(graph, home, link, all_rows, ruler), ruler, options, least)
  if (!is.null(sheet)) {
    return(list(list(graph = sheet, home = home, all_rows = all_rows)))
  }
  ends <- take(graph$links[c("from", "to", "count")], link)
  if (length(home) > 1) {
    ties <- list(from = match(ends$from, home), to = match(ends$to, home), weight = ends$count)
    hub <- graph$hubs$from[ends$from] | graph$hubs$to[ends$to]
    ties <- take(ties, !is.na(ties$from + ties$to) & !hub)
    first <- bisect(graph$load[home], joined_pairs(ties$from, ties$to, ties$weight))
    halves <- list(home[first == first[1]], home[first != first[1]])
    return(join_halves(lapply(halves, fit_sheets, graph, ruler, options), graph, ruler, options))
  }
  link <- link[order_by(ends$from, ends$to)]
  halves <- if (all_rows) list(link) else split(link, seq_along(link) > length(link) / 2)
  sheets <- lapply(unname(halves), function(some) {
    fit_sheets(home, graph, ruler, options, some, FALSE)
  })
  unlist(sheets, recursive = FALSE)
}

# Halving leaves thin pages, so the lightest of each half share one if they can.
join_halves <- function(halves, graph, ruler, options) {
  sheets <- unlist(halves, recursive = FALSE)
  load <- vapply(sheets, function(one) if (one$all_rows) sum(graph$load[one$home]) else Inf, 0)
  first <- seq_along(halves[[1]])
  pair <- c(which.min(load[first]), length(first) + which.min(load[-first]))
  if (length(sheets) == 2 || any(is.infinite(load[pair]))) {
    return(sheets)
  }
  home <- sort(c(sheets[[pair[1]]]$home, sheets[[pair[2]]]$home))
  joined <- fit_graph(cut_out(graph, home, links_around(graph, home), TRUE, ruler), ruler, options)
  if (is.null(joined)) {
    return(sheets)
  }
  sheets[[pair[1]]] <- list(graph = joined, home = home, all_rows = TRUE)
  sheets[-pair[2]]
}

# The boxes of `home` and the given links, with a stub for each other end. A stub keeps a line
# free for its page's name, which is known only when all pages fit.
cut_out <- function(graph, home, link, all_rows, ruler) {
  links <- take(graph$links, link)
  sorted <- function(x) unique(x[order_by(x)])
  box <- sorted(c(home, links$from, links$to))
  row <- sorted(c(0, links$from_row, links$to_row, if (all_rows) unlist(graph$rows_of[home])))[-1]
  rows <- take(graph$rows, row)
  rows$box <- match(rows$box, box)
  links[c("from", "to")] <- lapply(links[c("from", "to")], match, box)
  links[c("from_row", "to_row")] <- lapply(links[c("from_row", "to_row")], match, row, 0)
  boxes <- c(take(graph$boxes, box), list(origin = box, stub = !box %in% home))
  unseen <- lengths(graph$leaving[box]) + lengths(graph$arriving[box]) -
    tabulate(c(links$from, links$to), length(box))
  more <- ifelse(unseen > 0, paste(count_of(unseen, "more line"), "on other pages"), "")
  note <- text_blocks(ifelse(boxes$stub, "?", more), "small", ruler)
  note$width[boxes$stub] <- graph$pointer_width[box[boxes$stub]]
  c(
    graph[intersect(c("level", "kind", "caption"), names(graph))],
    list(boxes = add_note(boxes, note), rows = rows, links = links)
  )
}

short_names <- function(names, ruler) {
  vapply(text_blocks(names, "small", ruler, spacing$page_text, 1)$lines, paste, "", collapse = "")
}

numbered <- function(name, number, format = " (%d)") {
  paste0(name, ifelse(number > 1, sprintf(format, number), ""))
}

pointer <- function(short_name, number) {
  paste("See page", numbered(short_name, number))
}

# An area's first page has its plain name, which so outlasts the area's growth.
page_index <- function(names, counts, prefix, ruler) {
  area <- rep(seq_along(names), counts)
  number <- sequence(counts)
  list(
    area = area, name = names[area], title = numbered(names[area], number),
    pointer = pointer(short_names(names, ruler)[area], number),
    file = paste0(prefix, ".", numbered(name_slug(names)[area], number, ".%d"))
  )
}

name_page <- function(sheet, number, index, home) {
  page <- sheet$graph
  stub <- page$boxes$stub
  there <- home[page$boxes$origin]
  page$boxes$origin <- NULL
  page$boxes$page[stub] <- index$file[there[stub]]
  page$boxes$detail_lines[stub] <- Map(
    function(lines, last) c(lines[-length(lines)], last),
    page$boxes$detail_lines[stub], index$pointer[there[stub]]
  )
  if (!is_overview(page)) page$kind <- "page"
  c(page, list(file = index$file[number], heading = index$title[number]))
}
