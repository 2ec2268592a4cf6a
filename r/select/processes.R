# The graph of processes. One feeds another if it writes a column that the other reads.

# A runner with more outermost steps than this is one box.
most_open_steps <- 6
# Among more processes than this, only those that are run and have a line are drawn.
most_plain_processes <- 30

process_graph <- function(lineage, flows, colours, options) {
  flows <- take(flows, nzchar(flows$process))
  if (length(flows$process) == 0) {
    stop("Nothing to draw: no flow names its process.", call. = FALSE, domain = NA)
  }
  stated <- lineage$stated
  steps <- stated$steps
  runners <- stated$runners$name
  size <- tabulate(match(steps$owner[steps$name == steps$top], runners), length(runners))
  open <- runners[size %in% 2:most_open_steps]
  if (!nzchar(options$process)) flows$process <- box_of_process(flows$process, steps, open)
  calls <- folded_calls(stated, open)
  order <- order_pairs(stated, open)
  name <- processes_above(bind_tables(list(calls, order)), unique(flows$process), options)
  name <- union(name, steps$top[steps$owner %in% intersect(open, name)])
  name <- name[order_by(name)]
  among <- function(pairs) take(pairs, pairs$from %in% name & pairs$to %in% name)
  feeds <- feeding_pairs(match(flows$process, name), flows, lineage$nodes)
  boxes <- process_boxes(name, lineage$nodes, flows, colours, options)
  crowded <- length(name) > most_plain_processes && !options$all_lines
  passive <- crowded & !boxes$focus & name %in% passive_processes(flows, lineage)
  if (all(passive)) passive[] <- FALSE
  links <- process_links(name, bridged(feeds, passive), among(calls), among(order))
  links <- take(links, !passive[links$from] & !passive[links$to])
  alone <- crowded & !passive & !boxes$focus & boxes$tagged == 0 & !name %in% runners &
    tabulate(c(links$from, links$to), length(name)) == 0 & length(links$from) > 0
  kept <- which(!passive & !alone)
  links[c("from", "to")] <- lapply(links[c("from", "to")], match, kept)
  boxes <- beside_callees(take(boxes, kept), links)
  folded <- sum(runners %in% name & size > most_open_steps)
  list(
    level = "process", boxes = with_stated(boxes, stated, open), links = links,
    rows = list(box = numeric(), name = character(), title = character(), focus = logical()),
    left_out = undrawn_processes(sum(passive), sum(alone), folded)
  )
}

undrawn_processes <- function(passive, alone, folded) {
  undrawn <- c(
    if (passive > 0) count_of(passive, "view or table", "views and tables"),
    if (alone > 0) paste(count_of(alone, "process", "processes"), "with no line")
  )
  c(
    if (length(undrawn) > 0) paste("Drawn only with --all-lines:", paste(undrawn, collapse = "; ")),
    if (folded > 0) "Steps are drawn with --process"
  )
}

# What nothing runs: a view, and a table that is the process of its computed columns or history.
passive_processes <- function(flows, lineage) {
  source <- dotted_name(take(lineage$nodes[c("schema", "table")], flows$from))
  own <- endsWith(paste0(".", flows$process), paste0(".", source))
  c(lineage$stated$views, setdiff(flows$process, flows$process[!own]))
}

# What feeds a passive process feeds all that it feeds.
bridged <- function(pairs, passive) {
  leaving <- members_of(pairs$from, length(passive))
  found <- latest <- take(pairs, !passive[pairs$from])
  while (any(passive[latest$to])) {
    into <- take(latest, passive[latest$to])
    onward <- leaving[into$to]
    latest <- take(into, rep(seq_along(onward), lengths(onward)))
    latest$to <- pairs$to[unlist(onward)]
    both <- bind_tables(list(found, latest))
    new <- !duplicated(pair_rank(both$from, both$to))
    latest <- take(both, new & seq_along(new) > length(found$from))
    found <- take(both, new)
  }
  found
}

# These processes, and those that lead to them by any number of calls and steps.
processes_above <- function(pairs, shown, options) {
  pairs <- take(pairs, !fits_processes(pairs$from, lines_of(options$exclude)))
  leads <- settle(pairs$to %in% shown, function(leads) leads | pairs$to %in% pairs$from[leads])
  unique(c(shown, pairs$from[leads]))
}

# A process that only calls goes on the page of the first that it runs.
beside_callees <- function(boxes, links) {
  home <- settle(seq_along(boxes$name), function(home) {
    placed <- take(links[c("from", "to")], nzchar(boxes$system[home[links$to]]))
    found <- home[placed$to[match(seq_along(home), placed$from)]]
    ifelse(nzchar(boxes$system[home]) | is.na(found), home, found)
  })
  parts <- c("system", "database", "schema", "group")
  boxes[parts] <- take(boxes[parts], home)
  boxes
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

# A process belongs where the first table that it writes is.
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
