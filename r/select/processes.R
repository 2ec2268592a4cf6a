# The graph of processes. One feeds another if it writes a column that the other reads.

process_graph <- function(lineage, flows, colours, options) {
  flows <- take(flows, nzchar(flows$process))
  if (length(flows$process) == 0) {
    stop("Nothing to draw: no flow names its process.", call. = FALSE, domain = NA)
  }
  calls <- calls_above(lineage$calls, unique(flows$process), options)
  name <- unique(c(flows$process, calls$from))
  name <- name[order_by(name)]
  own <- match(flows$process, name)
  feeds <- feeding_pairs(own, flows, lineage$nodes)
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

# The weight of a pair is its number of tables. A whole table stands for each of its columns, and a
# column that is updated from itself has not been fed.
feeding_pairs <- function(process, flows, nodes) {
  table <- nodes$table_id
  whole <- !nzchar(nodes$column)
  ends <- function(node) {
    own <- take(list(process = process, node = node), flows$from != flows$to)
    take(own, !duplicated(pair_rank(own$process, own$node)))
  }
  writes <- ends(flows$to)
  reads <- ends(flows$from)
  meet <- function(write, read, key) {
    readers <- members_of(key[reads$node[read]], max(key))[key[writes$node[write]]]
    write <- rep(write, lengths(readers))
    list(
      from = writes$process[write], to = reads$process[read[unlist(readers)]],
      table = table[writes$node[write]]
    )
  }
  all_writes <- seq_along(writes$node)
  all_reads <- seq_along(reads$node)
  met <- bind_tables(list(
    meet(all_writes, all_reads, seq_along(table)),
    meet(which(whole[writes$node]), all_reads, table),
    meet(all_writes, which(whole[reads$node]), table)
  ))
  met <- take(met, !duplicated(pair_rank(pair_rank(met$from, met$to), met$table)))
  joined_pairs(met$from, met$to, 1)
}

# A process belongs where the first table that it writes is. One that only calls belongs nowhere.
process_boxes <- function(name, nodes, flows, colours, options) {
  sorted <- order_by(flows$to)
  first <- take(nodes, flows$to[sorted][match(name, flows$process[sorted])])
  first <- lapply(first[c(name_parts, "group")], as_utf8)
  key <- first[[colours$by]]
  colour <- colours$colour[match(key, colours$key)]
  touches <- in_focus(nodes, options)
  # A flow out of a whole table may take any of its columns.
  read <- pmax(nodes$tagged, !nzchar(nodes$column) & nodes$table_tagged > 0)
  moved <- pmin(read[flows$from], nodes$table_tagged[flows$to]) * flows$direct
  table_of(
    name = name, title = short_process(name), place = "", kind = "process",
    key = replace(key, is.na(colour), "Only calls"),
    colour = replace(colour, is.na(colour), ink$line),
    focus = name %in% flows$process[touches[flows$from] | touches[flows$to]],
    tagged = strongest_tag(moved, match(flows$process, name), length(name)),
    system = first$system, database = first$database, schema = first$schema, table = first$table,
    group = first$group, page = "", inside = 0
  )
}
