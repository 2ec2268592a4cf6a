# What a box says on a page, which is less than in a whole picture.

# A box need not name the schema or database that its page is named after.
with_page_titles <- function(graph, area, ruler) {
  boxes <- graph$boxes
  if (!is_overview(graph) && graph$level %in% c("table", "column")) {
    schema <- as_utf8(boxes$schema)
    database <- as_utf8(boxes$database)
    of_database <- is_named_after(area, database)
    told <- is_named_after(area, schema) | is_named_after(area, paste0(database, ".", schema)) |
      (of_database & is_default_schema(schema))
    title <- text_blocks(ifelse(told, boxes$table, boxes$title), "title", ruler)
    graph$boxes <- with_title(without_place(boxes, of_database, ruler), title)
  }
  graph
}

is_named_after <- function(area, name) {
  area == name | area == paste("Rest of", name) | startsWith(area, paste0(name, "."))
}

# The place is a box's first note. It stays where two systems have a database of that name.
without_place <- function(boxes, told, ruler) {
  twice <- boxes$database[!duplicated(boxes$place)]
  told <- told & !boxes$database %in% twice[duplicated(twice)]
  place <- text_blocks(ifelse(told, boxes$place, ""), "small", ruler)
  boxes$detail_lines <- Map(function(lines, n) lines[seq_along(lines) > n],
                            boxes$detail_lines, lengths(place$lines))
  boxes$notes_height <- boxes$notes_height - place$height
  boxes
}
