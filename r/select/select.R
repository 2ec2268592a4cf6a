# From the input to the flows that a picture shows.

# `nodes` has one entry for each column or whole table, sorted by name, with the number of its
# system, database, schema and table. `flows` refer to them by index.
index_lineage <- function(input, groups, has_calls = TRUE) {
  kind <- as_utf8(input$kind)
  is_flow <- !kind %in% c("place", stated_kinds)
  column <- function(name) as_utf8(input[[name]][is_flow])
  ends <- lapply(name_parts, function(part) {
    c(column(paste0("source_", part)), column(paste0("target_", part)))
  })
  names(ends) <- name_parts
  ids <- lapply(ends, dense_rank)
  for (part in 2:5) {
    ids[[part]] <- pair_rank(ids[[part - 1]], ids[[part]])
  }
  node <- ids[[5]]
  names(ids) <- paste0(name_parts, "_id")
  nodes <- take(c(ends, ids[1:4]), first_of(node))
  nodes$group <- groups_of(nodes, groups)
  n <- sum(is_flow)
  list(
    nodes = nodes,
    flows = list(
      from = node[seq_len(n)], to = node[n + seq_len(n)],
      process = column("process"), direct = column("kind") != "indirect",
      added = column("kind") == "added", removed = column("kind") == "removed"
    ),
    places = list(
      system = c(as_utf8(input$source_system[kind == "place"]), ends$system),
      database = c(as_utf8(input$source_database[kind == "place"]), ends$database)
    ),
    stated = if (has_calls) index_stated(input, kind)
  )
}

focus_parts <- function(options) {
  structure(options[paste0("focus_", name_parts)], names = name_parts)
}

has_focus <- function(options) {
  any(nzchar(c(unlist(focus_parts(options)), options$focus_group)))
}

# Which nodes agree with the focus in their first `parts` parts.
in_focus <- function(nodes, options, parts = 5) {
  if (nzchar(options$focus_group)) {
    return(same_name(nodes$group, options$focus_group))
  }
  focus <- unlist(focus_parts(options))
  given <- min(parts, max(0, which(nzchar(focus))))
  agree <- rep(given > 0, length(nodes$system))
  for (part in name_parts[seq_len(given)]) {
    agree[agree] <- same_name(nodes[[part]][agree], focus[[part]])
  }
  agree
}

# Which flows lie within `depth` steps of the start. A whole table stands for each of its columns.
follow_flows <- function(nodes, from, to, start, depth) {
  whole <- !nzchar(nodes$column)
  table <- nodes$table_id
  followed <- logical(length(from))
  frontier <- which(start)
  while (length(frontier) > 0 && depth > 0) {
    active <- table %in% table[frontier[whole[frontier]]] | (whole & table %in% table[frontier])
    active[frontier] <- TRUE
    step <- active[from] & !followed
    followed <- followed | step
    frontier <- unique(to[step])
    depth <- depth - 1
  }
  followed
}

near_focus <- function(nodes, flows, options) {
  start <- in_focus(nodes, options)
  depth <- if (options$depth > 0) options$depth else Inf
  near <- logical(length(flows$from))
  if (options$direction != "up") {
    near <- near | follow_flows(nodes, flows$from, flows$to, start, depth)
  }
  if (options$direction != "down") {
    near <- near | follow_flows(nodes, flows$to, flows$from, start, depth)
  }
  near
}

# A column that only whole-table flows touch is still a focus: it starts from its table.
with_focus_node <- function(nodes, options) {
  table <- if (nzchar(options$focus_column)) which(in_focus(nodes, options, 4))
  if (length(table) == 0 || any(in_focus(nodes, options))) {
    return(nodes)
  }
  node <- take(nodes, table[1])
  node$column <- options$focus_column
  bind_tables(list(nodes, node))
}

is_excluded <- function(lineage, options) {
  patterns <- lines_of(options$exclude)
  node <- fits_names(lineage$nodes, patterns)
  flows <- lineage$flows
  node[flows$from] | node[flows$to] | fits_processes(flows$process, patterns)
}

# What the caption says of `exclude`.
describe_exclusion <- function(lineage, shown, options) {
  patterns <- lines_of(options$exclude)
  if (length(patterns) > 0) {
    options$exclude <- ""
    lost <- length(filter_flows(lineage, options)$from) - length(shown$from)
    sprintf("Left out: %s, by excluding %s", count_of(lost, "flow"), toString(patterns))
  }
}

filter_flows <- function(lineage, options) {
  wanted <- lineage$flows$direct | options$indirect
  flows <- take(lineage$flows, wanted & !is_excluded(lineage, options))
  if (nzchar(options$process)) {
    flows <- take(flows, same_name(flows$process, options$process))
  }
  if (has_focus(options)) {
    flows <- take(flows, near_focus(with_focus_node(lineage$nodes, options), flows, options))
  }
  flows
}

select_flows <- function(lineage, options) {
  flows <- filter_flows(lineage, options)
  if (length(flows$from) > 0) {
    return(flows)
  }
  options$indirect <- TRUE
  hidden <- length(filter_flows(lineage, options)$from) > 0
  found <- if (hidden) "only indirect flows" else "no flows"
  hint <- if (hidden) " Add --indirect to see them." else ""
  excluded <- if (nzchar(options$exclude)) "that are not excluded" else ""
  what <- join_present(list(found, describe_filter(options), excluded), " ")
  stop("Nothing to draw: there are ", what, ".", hint, call. = FALSE, domain = NA)
}

describe_filter <- function(options) {
  way <- c(up = "upstream of", down = "downstream of", both = "to and from")[[options$direction]]
  paste(collapse = " ", c(
    if (has_focus(options)) c(way, paste0(dotted_name(focus_parts(options)), options$focus_group)),
    if (options$depth > 0) c("within", count_of(options$depth, "step")),
    if (nzchar(options$process)) c("in process", options$process)
  ))
}
