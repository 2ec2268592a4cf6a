# The graph at one level: boxes, the rows of their cards, and links.

level_parts <- c(system = 1, database = 2, schema = 3, table = 4, column = 4)

level_graph <- function(nodes, flows, level, colours, options) {
  used <- which(tabulate(c(flows$from, flows$to), length(nodes$system)) > 0)
  nodes <- take(nodes, used)
  flows$from <- match(flows$from, used)
  flows$to <- match(flows$to, used)
  box <- dense_rank(nodes[[paste0(name_parts[level_parts[[level]]], "_id")]])
  is_row <- level == "column" & nzchar(nodes$column)
  row <- cumsum(is_row) * is_row
  boxes <- graph_boxes(nodes, box, level, colours, options)
  rows <- graph_rows(take(nodes, is_row), box[is_row], boxes$name, options)
  links <- graph_links(flows, box, row, c(boxes$name, rows$name))
  inside <- links$from == links$to & level != "column"
  boxes$inside <- group_sum(links$count[inside], links$from[inside], length(boxes$name))
  boxes$kind <- if (level_parts[[level]] == 4) table_kinds(boxes, links) else rep(level, max(box))
  list(level = level, boxes = boxes, rows = rows, links = take(links, !inside))
}

# A view is the one table that is its own process. Files, models and reports show by their systems.
table_kinds <- function(boxes, links) {
  to <- rep(links$to, lengths(links$processes))
  from <- rep(links$from, lengths(links$processes))
  process <- paste0(".", fold_ascii(as.character(unlist(links$processes))))
  own <- endsWith(process, paste0(".", fold_ascii(boxes$title))[to]) & nzchar(boxes$schema)[to]
  kind <- rep("table", length(boxes$name))
  kind[to[own & from != to]] <- "view"
  stores <- "^(file|s3|gs|hdfs|dbfs|https?)(://|$)|[.]core[.]windows[.]net$"
  kind[grepl(stores, boxes$system, perl = TRUE)] <- "file"
  kind[boxes$system %in% c("Power BI", "Analysis Services")] <- "model"
  is_page <- boxes$system == "Power BI" & boxes$schema == "report"
  replace(kind, is_page | boxes$system %in% c("Reporting Services", "dbt"), "report")
}

graph_boxes <- function(nodes, box, level, colours, options) {
  first <- take(nodes, first_of(box))
  parts <- level_parts[[level]]
  holds <- function(part) {
    count_of(tabulate(box[!duplicated(nodes[[paste0(part, "_id")]])], max(box)), part)
  }
  place <- join_present(first[c("system", "database")], paste0(" ", intToUtf8(0x203a), " "))
  words <- switch(level,
    system = list(first$system, paste0(holds("database"), ", ", holds("table"))),
    database = list(first$database, first$system),
    schema = schema_words(first, holds("table"), place, colours),
    list(join_present(first[c("schema", "table")], "."), place)
  )
  key <- if (level == "system") first$system else first[[colours$by]]
  colour <- colours$colour[match(key, colours$key)]
  if (level == "system" && colours$by != "system") {
    colour[] <- box_palette[[1]][1]
  }
  list(
    name = dotted_name(first[name_parts[seq_len(parts)]]), title = words[[1]], place = words[[2]],
    key = key, colour = colour,
    focus = tabulate(box[in_focus(nodes, options, parts)], max(box)) > 0,
    tagged = strongest_tag(nodes$table_tagged, box, max(box)),
    table = first$table, group = if (parts > 3) first$group else character(max(box)),
    system = first$system, database = if (parts > 1) first$database else character(max(box)),
    schema = if (parts > 2) first$schema else character(max(box)), page = character(max(box))
  )
}

# The title and place of each schema. Among databases, "dbo" alone would not say which is meant.
schema_words <- function(schemas, tables, place, colours) {
  name <- fold_ascii(schemas$schema)
  vague <- name %in% name[duplicated(name)] | (is_default_schema(name) & any(place != place[1]))
  full <- vague | !nzchar(name)
  title <- join_present(list(ifelse(full, schemas$database, ""), schemas$schema), ".")
  holder <- if (colours$by == "system") place else schemas$database
  list(title, paste(tables, "in", ifelse(full, schemas$system, holder)))
}

graph_rows <- function(nodes, box, box_names, options) {
  list(
    box = box, name = paste(box_names[box], quote_part(nodes$column), sep = "."),
    title = nodes$column, tagged = nodes$tagged,
    focus = if (nzchar(options$focus_column)) in_focus(nodes, options) else logical(length(box))
  )
}

# Links that have no processes, and join boxes rather than rows.
plain_links <- function(from, to, names, count, direct) {
  table_of(
    from = from, to = to, from_row = 0, to_row = 0, source = names[from], target = names[to],
    direct = direct, added = FALSE, removed = FALSE, count = count, label = "",
    processes = list(character())
  )
}

# One link for each connected pair. Row 0 is the box itself, or the header of its card.
graph_links <- function(flows, box, row, end_names) {
  end <- ifelse(row > 0, max(box) + row, box)
  link <- pair_rank(end[flows$from], end[flows$to])
  n <- max(link)
  first <- take(flows, first_of(link))
  named <- which(nzchar(flows$process))
  named <- named[first_of(pair_rank(link[named], dense_rank(flows$process[named])))]
  process_count <- tabulate(link[named], n)
  label <- character(n)
  label[link[named]] <- flows$process[named]
  several <- process_count > 1
  label[several] <- count_of(process_count[several], "process", "processes")
  list(
    from = box[first$from], to = box[first$to], from_row = row[first$from], to_row = row[first$to],
    source = end_names[end[first$from]], target = end_names[end[first$to]],
    direct = tabulate(link[flows$direct], n) > 0,
    added = tabulate(link[flows$added], n) > 0, removed = tabulate(link[flows$removed], n) > 0,
    count = tabulate(link[!duplicated(pair_rank(flows$from, flows$to))], n),
    label = label, processes = members_of(link[named], n, flows$process[named])
  )
}
