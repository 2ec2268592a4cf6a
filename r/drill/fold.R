# Which systems, databases and tables of a drill-down picture are open, collapsed or lumped.
#
# Depth 1 is a system, 2 a database and 3 a table. A unit is a container or a box.

drill_nouns <- c("system", "database", "table")

# The tables that the flows touch. `grain` is the depth of the focus, or 0 with none.
# `distance` is 0 in the focus, 1 beside it and 2 elsewhere.
drill_estate <- function(nodes, flows, colours, options) {
  used <- tabulate(nodes$table_id[c(flows$from, flows$to)], max(nodes$table_id)) > 0
  table <- cumsum(used)[nodes$table_id]
  tables <- take(nodes, first_of(nodes$table_id)[used])
  from <- table[flows$from]
  to <- table[flows$to]
  focus <- in_focus(tables, options, 4)
  near <- seq_along(focus) %in% c(from[focus[to]], to[focus[from]])
  tables$distance <- ifelse(focus, 0, 2 - near)
  pairs <- take(list(from = from, to = to), !duplicated(pair_rank(from, to)))
  tables$upstream <- !focus & settle(focus, function(reached) {
    replace(reached, pairs$from[reached[pairs$to]], TRUE)
  })
  tables$flows <- tabulate(c(from, to), length(focus))
  tables$key <- tables[[colours$by]]
  tables$colour <- colours$colour[match(tables$key, colours$key)]
  list(
    tables = tables, ids = lapply(tables[paste0(drill_nouns, "_id")], dense_rank),
    flows = flows, table = table, by = colours$by, pairs = pairs,
    grain = min(max(0, which(nzchar(unlist(focus_parts(options))))), 3)
  )
}

# For each table: its box, that box's depth, and whether the box is a lump of what had no room.
fold_estate <- function(estate, room, reach) {
  tables <- estate$tables
  parent <- rep(1, length(tables$flows))
  depth <- key <- numeric(length(parent))
  for (at in 1:3) {
    id <- estate$ids[[at]]
    distance <- -group_max(-tables$distance, id, max(id))
    owner <- parent[first_of(id)]
    sorted <- order_by(owner, distance, -group_sum(tables$flows, id, max(id)))
    # Systems are the last to go, while anything is open.
    shown <- stack_offsets(rep(1, max(id)), owner, sorted) < room * (1 + (at == 1 && reach > 0))
    # One lump for both sides of the focus would look like a cycle.
    lump <- 2 * owner + (reach > 0 & tabulate(id[tables$upstream], max(id)) > 0)
    # A lump of one would take the room that it saves.
    shown <- shown | tabulate(lump[!shown], max(lump))[lump] == 1
    open <- shown & wants_opening(at, distance, estate$grain, reach)
    ends <- depth == 0 & !open[id]
    depth[ends] <- at
    key[ends] <- ifelse(shown[id], id, -lump[id])[ends]
    parent <- id
  }
  key <- 4 * key + depth
  list(
    box = match(key, unique(key[order_by(key < 0)])), depth = depth, lump = key < 0,
    upstream = key < 0 & (key %/% 4) %% 2 == 1
  )
}

# The focus shows its members, and its neighbours are seen at its own depth.
wants_opening <- function(depth, distance, grain, reach) {
  own <- (distance == 0 | grain == 0) & depth <= max(grain, 1)
  depth < 3 & reach > 0 & (own | (reach > 1 & distance == 1 & depth < grain))
}

# Containers are numbered from 1, systems first. A box's `path` holds the units that lead to it:
# containers by number, then the box itself as a negative number.
drill_graph <- function(estate, fold) {
  first <- first_of(fold$box)
  path <- matrix(-seq_along(first), length(first), 3)
  containers <- NULL
  for (at in 1:2) {
    within <- which(fold$depth > at)
    group <- dense_rank(estate$ids[[at]][within])
    inner <- which(fold$depth[first] > at)
    path[inner, at] <- length(containers$name) + group[match(first[inner], within)]
    units <- describe_units(estate, within, group, rep(at, max(group, 0)))
    units$focus <- units$focus & at == estate$grain
    containers <- bind_tables(list(containers, units))
  }
  boxes <- describe_units(estate, seq_along(fold$box), fold$box, fold$depth[first])
  boxes$focus <- boxes$focus & boxes$depth <= estate$grain
  boxes <- describe_lumps(boxes, take(fold, first), take(estate$tables, first))
  boxes$place <- boxes$note
  box <- fold$box[pmax(estate$table, 1)]
  links <- graph_links(estate$flows, box, numeric(length(box)), boxes$name)
  inside <- links$from == links$to
  boxes$inside <- group_sum(links$count[inside], links$from[inside], length(first))
  list(
    level = "drill", boxes = boxes, containers = containers, path = path,
    links = take(links, !inside), totals = vapply(estate$ids, max, 0),
    rows = list(box = numeric(), name = character(), title = character(), focus = logical())
  )
}

# The words and colours of units, each made of one group of the tables `members`.
describe_units <- function(estate, members, group, depth) {
  n <- length(depth)
  tables <- take(estate$tables, members)
  first <- take(tables, first_of(group))
  held <- lapply(estate$ids, function(id) tabulate(group[!duplicated(id[members])], n))
  by_depth <- function(...) c(...)[(depth - 1) * n + seq_len(n)]
  name <- function(parts) dotted_name(first[name_parts[seq_len(parts)]])
  title <- by_depth(first$system, first$database, join_present(first[c("schema", "table")], "."))
  counts <- Map(count_of, held, drill_nouns)
  keyed <- depth > 1 | estate$by == "system"
  list(
    name = by_depth(name(1), name(2), name(4)), depth = depth, kind = drill_nouns[depth],
    title = replace(title, !nzchar(title), paste("Unnamed", drill_nouns[depth[!nzchar(title)]])),
    note = by_depth(sprintf("%s, %s", counts[[2]], counts[[3]]), counts[[3]], character(n)),
    members = by_depth(held[[1]], held[[2]], held[[3]]), tables = held[[3]],
    key = replace(first$key, !keyed, NA), colour = replace(first$colour, !keyed, ink$line),
    focus = tabulate(group[tables$distance == 0], n) > 0,
    tagged = strongest_tag(tables$table_tagged, group, n)
  )
}

describe_lumps <- function(boxes, fold, first) {
  boxes$lump <- lump <- fold$lump
  for (i in which(lump)) {
    depth <- boxes$depth[i]
    more <- count_of(boxes$members[i], paste("more", drill_nouns[depth]))
    if (fold$upstream[i]) more <- paste(more, "upstream")
    above <- take(first[name_parts[seq_len(depth - 1)]], i)
    boxes$name[i] <- dotted_name(c(above, sprintf("(%s)", more)))
    boxes$title[i] <- paste("and", more)
    boxes$note[i] <- if (depth < 3) count_of(boxes$tables[i], "table") else ""
  }
  boxes$key[lump] <- NA
  boxes$colour[lump] <- ink$label
  boxes
}
