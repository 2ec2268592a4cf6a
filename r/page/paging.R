# Cuts a measured graph that does not fit into pages. A page is a graph that fits, with a `file`
# (no extension), a `heading` and a `kind`. A box's `page` is the file that it refers to.

page_rules <- list(fan = 10, process_width = 0.65, screen = 1920)

# The front page comes first, and has the picture's own name.
graph_pages <- function(graph, stem, ruler, options, tier = 1) {
  whole <- fit_graph(graph, ruler, options)
  if (!is.null(whole)) {
    return(list(c(untangle_graph(whole, ruler, options), list(file = stem))))
  }
  prefix <- if (tier == 1) stem else paste0(stem, "._", tier)
  inputs <- list(graph, prefix, options[setdiff(names(options), unshared_options)])
  cut <- shared(inputs, cut_pages(graph, prefix, ruler, options), !is_for_site(options))
  c(front_pages(cut$graph, cut$pages, cut$index, cut$home, stem, ruler, options, tier), cut$pages)
}

# These have no bearing on how a graph is cut.
unshared_options <- c("level", "levels", "format", "indirect", "output_dir", "front_only")

cut_pages <- function(graph, prefix, ruler, options) {
  graph <- index_graph(split_cards(graph, ruler, options))
  area <- page_areas(graph)
  graph <- with_page_titles(with_chips(graph, area, ruler, options), area, ruler)
  paged <- which(!graph$unfed)
  areas <- members_of(dense_rank(area[paged]), length(unique(area[paged])), paged)
  by_area <- lapply(areas, fit_sheets, graph, ruler, options)
  sheets <- unlist(by_area, recursive = FALSE)
  index <- page_index(area[vapply(areas, `[`, 0, 1)], lengths(by_area), prefix, ruler)
  home <- home_pages(graph, sheets, area, index)
  pages <- lapply(seq_along(sheets), function(i) name_page(sheets[[i]], i, index, home))
  list(graph = graph, pages = pages, index = index, home = home)
}

# Tables get a map. It leads to a list of contents if it cannot lead to every page itself.
front_pages <- function(graph, pages, index, home, stem, ruler, options, tier) {
  contents <- function(file) {
    overview <- overview_graph(graph, pages, index, home, ruler, options)
    # Behind a map, lines between pages would only say the same less well.
    if (file != stem) overview$links <- take(overview$links, FALSE)
    found <- graph_pages(overview, stem, ruler, options, tier + 1)
    found[[1]]$file <- file
    if (file != stem) found[[1]]$heading <- "contents"
    found
  }
  of_tables <- !is_overview(graph) && graph$level %in% c("table", "column")
  if (!of_tables || max(table_groups(graph$boxes, map_rules$families)$id) == 1) {
    return(contents(stem))
  }
  estate <- map_estate(graph, index$file[home], index$title[home])
  scene <- if (all(index$number == 1) && length(pages) <= 16) map_scene(estate, ruler, options)
  if (all(index$file %in% scene$graph$boxes$page)) {
    return(list(list(file = stem, scene = scene)))
  }
  estate$contents <- list(file = paste0(stem, "._Contents"), pages = length(pages))
  c(list(list(file = stem, estate = estate)), contents(estate$contents$file))
}

# A source that nothing feeds is at home on the first page of its area that reads it.
home_pages <- function(graph, sheets, area, index) {
  shown <- lapply(sheets, function(sheet) sheet$graph$boxes$origin)
  box <- unlist(shown)
  page <- rep(seq_along(sheets), lengths(shown))
  made_here <- unlist(lapply(sheets, function(sheet) !sheet$graph$boxes$stub))
  fits <- made_here | (graph$unfed[box] & index$name[page] == area[box])
  page[fits][match(seq_along(area), box[fits])]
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

# With this, cutting out a page costs no more in a large graph than in a small one. A box that
# is `unfed` is made of nothing, and so needs no page but those that read it.
index_graph <- function(graph) {
  n <- length(graph$boxes$name)
  links <- graph$links
  unfed <- tabulate(links$to, n) == 0 & tabulate(links$from, n) > 0 & !is_overview(graph) &
    !graph$boxes$kind %in% runner_kinds
  # It is always a chip, with no room to say on how many it is named, so those count as its lines.
  lines <- tabulate(c(links$from, links$to), n)
  lines[unfed] <- lines[unfed] + graph$boxes$noted_on[unfed]
  c(graph, list(
    hubs = find_hubs(links, n), rows_of = members_of(graph$rows$box, n),
    leaving = members_of(links$from, n), arriving = members_of(links$to, n),
    unfed = unfed, line_counts = lines, load = card_heights(graph)
  ))
}

# A link is drawn once, on its target's page.
links_into <- function(graph, home) {
  link <- c(integer(), unlist(graph$arriving[home]))
  link[order_by(link)]
}

fit_page <- function(page, ruler, options, force = FALSE) {
  # Processes form long chains, and at the full width their page would be a ribbon.
  if (page$level == "process" && !has_cards(page)) {
    narrow <- max(round(page_rules$process_width * options$max_side), page_rules$screen)
    options$max_side <- min(options$max_side, narrow)
  }
  if (page$level != "table" || has_cards(page)) {
    return(fit_graph(page, ruler, options, force))
  }
  page <- if (!is_tangle(page, options)) fit_graph(page, ruler, options, force)
  if (!is.null(page) && !is_sprawl(page, options)) page
}

# Parts that share no line gain nothing from one very large page.
is_sprawl <- function(page, options) {
  side <- max(options$max_side / 2, page_rules$screen)
  length(page$parts$stack) > 1 && page$parts$area > side^2
}

# Whatever its size, a page is a tangle if it has many more lines than boxes, or if one source's
# lines must cross the other inputs of many boxes.
is_tangle <- function(page, options) {
  links <- page$links
  n <- length(page$boxes$name)
  crossing <- tabulate(links$from[tabulate(links$to, n)[links$to] > 1], n)
  length(links$from) - n > options$max_side / 500 || max(crossing) > page_rules$fan
}

# Halves the boxes until they fit. A single box that does not has its links spread over pages.
fit_sheets <- function(home, graph, ruler, options, link = links_into(graph, home),
                       all_rows = TRUE) {
  least <- length(home) == 1 && length(link) <= 1 && !all_rows
  sheet <- fit_page(cut_out(graph, home, link, all_rows, ruler), ruler, options, least)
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
  joined <- fit_page(cut_out(graph, home, links_into(graph, home), TRUE, ruler), ruler, options)
  if (is.null(joined)) {
    return(sheets)
  }
  sheets[[pair[1]]] <- list(graph = joined, home = home, all_rows = TRUE)
  sheets[-pair[2]]
}

# The boxes of `home` and the given links, with a chip for each other source. A chip keeps room for
# its page's name, which is known only when all pages fit.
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
  boxes$unfed <- graph$unfed[box]
  boxes$unseen <- graph$line_counts[box] - tabulate(c(links$from, links$to), length(box))
  boxes$extra_width <- (boxes$unseen > 0) * (18 + 8 * nchar(boxes$unseen))
  c(
    graph[intersect(c("level", "title", "kind", "caption", "place", "left_out"), names(graph))],
    list(boxes = as_chips(sized(boxes), take(graph$chips, box)), rows = rows, links = links)
  )
}

numbered <- function(name, number, format = " (%d)") {
  paste0(name, ifelse(number > 1, sprintf(format, number), ""))
}

# An area's first page has its plain name, which so outlasts the area's growth.
page_index <- function(names, counts, prefix, ruler) {
  area <- rep(seq_along(names), counts)
  number <- sequence(counts)
  list(
    area = area, name = names[area], title = numbered(names[area], number),
    short_name = short_names(names, ruler)[area], number = number,
    file = paste0(prefix, ".", numbered(name_slug(names)[area], number, ".%d"))
  )
}

name_page <- function(sheet, number, index, home) {
  page <- sheet$graph
  boxes <- page$boxes
  there <- home[boxes$origin]
  stub <- boxes$stub & there != number
  count <- ifelse(boxes$unseen > 0, paste0("+", boxes$unseen), "")
  said <- ifelse(says_area(boxes, index$name[there]), "", index$short_name[there])
  boxes$aside <- ifelse(stub & !boxes$unfed, pointer(said, index$number[there]), count)
  boxes$chip <- boxes$stub
  boxes$stub <- stub
  boxes$page[stub] <- index$file[there[stub]]
  boxes$inside[stub] <- 0
  boxes$also_from[stub] <- list(character())
  boxes[c("origin", "unseen")] <- NULL
  page$boxes <- boxes
  if (!is_overview(page)) page$kind <- "page"
  c(page, list(file = index$file[number], heading = index$title[number]))
}
