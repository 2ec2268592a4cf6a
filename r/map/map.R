# The front page of a large picture: its groups as boxes inside their databases, left to right.

map_rules <- list(
  width = 1920, height = 1080, text = 190, heavy = 0.55, families = 0.6, made = 0.1, detail = 0.05
)

# The fullest map that can be read on one screen.
map_scene <- function(estate, ruler, options) {
  groups <- table_groups(estate$boxes, map_rules$families)
  room <- pmin(c(map_rules$width, map_rules$height), options$max_side)
  views <- list(
    boxes = c(16, 16, 16, 16, 12, 12, 9, 9, 6, 3, 2), lines = c(4, 3, 2, 1, 2, 1, 2, 1, 1, 1, 1),
    main = c(3, 3, 2, 2, 2, 2, 2, 1, 1, 0, 0)
  )
  tried <- NULL
  for (i in seq_along(views$boxes)) {
    view <- take(views, i)
    map <- map_graph(estate, fold_groups(groups, estate$pairs, view$boxes), view, options)
    if (identical(map, tried)) next
    tried <- map
    map <- with_contents(map, estate$contents)
    scene <- nested_scene(nest_graph(measure_drill(map, ruler, map_rules$text)), ruler, options)
    if (scene$width <= room[1] && scene$height <= room[2]) break
  }
  scene
}

map_graph <- function(estate, groups, view, options) {
  first <- take(c(groups, estate$boxes["kind"]), first_of(groups$id))
  boxes <- map_boxes(estate, groups$id, first, view$main)
  # On the site a box leads to the page of what it holds.
  if (is_for_site(options)) boxes$also[] <- ""
  pairs <- estate$pairs
  pairs <- joined_pairs(groups$id[pairs$from], groups$id[pairs$to], pairs$weight)
  place <- holders_of(first)
  shown <- main_lines(pairs, ifelse(place[pairs$from] == place[pairs$to], view$lines, 4))
  # A model or cube has no schemas, so its group has the name of its container.
  namesake <- first$title == first$database
  held <- nzchar(first$system) & !(namesake & tabulate(place)[place] == 1)
  boxes$title[held & namesake & first$kind == "model"] <- "model"
  boxes$place[namesake & !held] <- paste(boxes$place, "in", first$system)[namesake & !held]
  holder <- holders_of(take(first, held))
  path <- matrix(-seq_along(held), length(held), 3)
  path[held, 1] <- holder
  links <- take(pairs, shown)
  list(
    level = estate$level, kind = "overview", heading = "map", path = path, boxes = boxes,
    caption = map_caption(estate, sum(!shown), options),
    containers = map_containers(take(c(first, boxes[c("key", "colour", "size")]), held), holder),
    links = plain_links(links$from, links$to, boxes$name, links$weight, TRUE),
    rows = list(box = numeric(), name = character(), title = character(), focus = logical())
  )
}

# Each table once, and each pair once, whether it has lines or is a note. The server's own tables
# say nothing of a warehouse's shape. Each box has the file and title of its page, or "".
map_estate <- function(graph, page, page_title) {
  fields <- c("name", name_parts[1:4], "group", "kind", "key", "colour", "focus", "tagged")
  boxes <- c(graph$boxes[fields], list(page = page, page_title = page_title))
  name <- boxes$name
  shown <- !duplicated(name) & !fold_ascii(boxes$schema) %in% c("sys", "information_schema")
  boxes <- take(boxes, if (any(shown)) shown else !duplicated(name))
  pairs <- list(
    from = match(c(name[graph$links$from], graph$noted$source), boxes$name),
    to = match(c(name[graph$links$to], graph$noted$target), boxes$name),
    weight = c(graph$links$count, graph$noted$count)
  )
  list(
    level = graph$level, left_out = graph$left_out, boxes = boxes, tables = length(unique(name)),
    flows = sum(pairs$weight, graph$boxes$inside),
    pairs = do.call(joined_pairs, take(pairs, !is.na(pairs$from + pairs$to)))
  )
}

# A box keeps its `most` heaviest inputs that are heavy for this map, and its heaviest output. One
# with no output keeps an input. Of a line each way between two boxes, only the heavier can stay.
main_lines <- function(pairs, most) {
  both <- pair_rank(pmin(pairs$from, pairs$to), pmax(pairs$from, pairs$to))
  sorted <- order_by(-pairs$weight)
  ahead <- seq_along(both) %in% sorted[!duplicated(both[sorted])]
  rank_at <- function(end) stack_offsets(as.numeric(ahead), end, order_by(end, -pairs$weight))
  heavy <- pairs$weight >= max(pairs$weight, 1)^map_rules$heavy
  is_end <- !pairs$to %in% pairs$from[ahead]
  ahead & (rank_at(pairs$to) < ifelse(heavy, most, is_end) | rank_at(pairs$from) < 1)
}

map_boxes <- function(estate, group, first, main) {
  boxes <- estate$boxes
  pairs <- estate$pairs
  n <- max(group)
  degree <- tabulate(c(pairs$from, pairs$to), length(group))
  members <- members_of(group, n)
  fed <- seq_along(group) %in% pairs$to
  # A group of sources is on the pages that read it, even if a stray table of it is made.
  made <- lapply(members, function(i) if (mean(fed[i]) > map_rules$made) i[fed[i]] else i)
  holds <- vapply(members, function(i) {
    # A box of a model is one of its tables, and a box of a report one of its pages.
    kind <- sub("report", "page", sub("model", "table", boxes$kind[i]))
    count_of(length(i), if (all(kind == kind[1])) kind[1] else "table")
  }, "")
  at <- vapply(made, function(i) i[mode_of(boxes$page[i])], 0)
  pages <- vapply(made, function(i) length(unique(boxes$page[i])), 0)
  pointer <- ifelse(pages > 1, paste("On", pages, "pages"), paste("Page:", boxes$page_title[at]))
  twice <- first$title %in% first$title[duplicated(first$title)]
  c(shared_colours(boxes, group), table_of(
    name = ifelse(twice, dotted_name(first[c("system", "database", "title")]), first$title),
    title = first$title, place = holds, size = lengths(members), kind = "group",
    listed = lapply(members, function(i) boxes$table[at_most(i[order_by(-degree[i])], main)]),
    also = ifelse(nzchar(boxes$page[at]), pointer, ""), page = boxes$page[at],
    focus = tabulate(group[boxes$focus], n) > 0, inside = 0,
    tagged = strongest_tag(boxes$tagged, group, n),
    holds = vapply(members, function(i) smallest_holder(take(boxes, i)), "")
  ))
}

# The `key` and `colour` of each group. One that mixes them is grey, and is not in the legend.
shared_colours <- function(members, group) {
  first <- take(members[c("key", "colour")], first_of(group))
  mixed <- tabulate(group[is.na(members$key) | members$key != first$key[group]], max(group, 0)) > 0
  list(key = replace(first$key, mixed, NA), colour = replace(first$colour, mixed, ink$line))
}

# The group, schema, database or system that has all these tables, as "schema A.B.C"; or "".
smallest_holder <- function(tables) {
  is_one <- function(values) all(values == values[1])
  if (nzchar(tables$group[1]) && is_one(tables$group)) {
    return(paste("group", tables$group[1]))
  }
  parts <- name_parts[1:3]
  parts <- parts[cumprod(vapply(tables[parts], is_one, NA)) == 1]
  shared <- Filter(nzchar, take(tables[parts], 1))
  if (length(shared) == 0) "" else paste(names(shared)[length(shared)], dotted_name(shared))
}

map_containers <- function(held, holder) {
  first <- take(held, first_of(holder))
  tables <- count_of(group_sum(held$size, holder, max(holder, 0)), "table")
  inner <- nzchar(first$database)
  c(shared_colours(held, holder), table_of(
    name = dotted_name(first[c("system", "database")]), depth = 1,
    kind = ifelse(inner, "database", "system"), title = ifelse(inner, first$database, first$system),
    note = ifelse(inner, paste(tables, "in", first$system), tables), focus = FALSE
  ))
}

map_caption <- function(estate, unshown, options) {
  counts <- paste(count_of(estate$tables, "table"), count_of(estate$flows, "flow"), sep = ", ")
  system_tables <- estate$tables - length(estate$boxes$name)
  unshown <- c(
    if (unshown > 0) paste(count_of(unshown, "lighter line"), "between groups"),
    if (system_tables > 0) count_of(system_tables, "system table")
  )
  sentences(
    join_present(list(counts, describe_filter(options)), " "),
    if (length(unshown) > 0) paste("Not on this map:", paste(unshown, collapse = " and ")),
    estate$left_out
  )
}

# A box that stands alone leads to the list of all pages.
with_contents <- function(map, contents) {
  if (!is.null(contents)) {
    box <- list(
      name = "Contents", title = "Contents", place = count_of(contents$pages, "page"),
      size = 0, kind = "group", listed = list(character()), also = "", page = contents$file,
      key = NA, colour = ink$label, focus = FALSE, inside = 0, tagged = 0, holds = ""
    )
    map$boxes <- bind_tables(list(map$boxes, box))
    map$path <- rbind(map$path, -length(map$boxes$name))
  }
  map
}
