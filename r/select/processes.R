# The graph of processes. One feeds another if it writes a table that the other reads.

process_graph <- function(lineage, flows, colours, options) {
  flows <- take(flows, nzchar(flows$process))
  if (length(flows$process) == 0) {
    stop("Nothing to draw: no flow names its process.", call. = FALSE, domain = NA)
  }
  calls <- calls_above(lineage$calls, unique(flows$process), options)
  name <- unique(c(flows$process, calls$from))
  name <- name[order_by(name)]
  own <- match(flows$process, name)
  table <- lineage$nodes$table_id
  feeds <- feeding_pairs(own, table[flows$from], table[flows$to])
  pairs <- joined_pairs(
    c(feeds$from, match(calls$from, name)), c(feeds$to, match(calls$to, name)),
    c(feeds$weight, numeric(length(calls$from)))
  )
  list(
    level = "process", boxes = process_boxes(name, lineage$nodes, flows, colours, options),
    rows = list(box = numeric(), name = character(), title = character(), focus = logical()),
    links = plain_links(pairs$from, pairs$to, name, pmax(pairs$weight, 1), pairs$weight > 0)
  )
}

# The calls that lead to these processes, by any number of steps.
calls_above <- function(calls, shown, options) {
  calls <- take(calls, !fits_processes(calls$from, lines_of(options$exclude)))
  leads <- settle(calls$to %in% shown, function(leads) leads | calls$to %in% calls$from[leads])
  take(calls, leads)
}

# The weight of a pair is its number of tables.
feeding_pairs <- function(process, read, written) {
  writes <- which(!duplicated(pair_rank(process, written)))
  reads <- which(!duplicated(pair_rank(process, read)))
  readers <- members_of(read[reads], max(read, written))[written[writes]]
  joined_pairs(rep(process[writes], lengths(readers)), process[reads[unlist(readers)]], 1)
}

# A process belongs where the first table that it writes is. One that only calls belongs nowhere.
process_boxes <- function(name, nodes, flows, colours, options) {
  sorted <- order_by(flows$to)
  first <- take(nodes, flows$to[sorted][match(name, flows$process[sorted])])
  first <- lapply(first[c(name_parts, "group")], as_utf8)
  key <- first[[colours$by]]
  colour <- colours$colour[match(key, colours$key)]
  touches <- in_focus(nodes, options)
  table_of(
    name = name, title = short_process(name), place = "", kind = "process",
    key = replace(key, is.na(colour), "Only calls"), colour = replace(colour, is.na(colour), ink$line),
    focus = name %in% flows$process[touches[flows$from] | touches[flows$to]],
    system = first$system, database = first$database, schema = first$schema, table = first$table,
    group = first$group, page = "", inside = 0
  )
}
