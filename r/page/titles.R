# What a box says on a page, which is less than in a whole picture.

# A box need not name the schema or database that its page is named after, nor the place that its
# page's tables are all `made_in`, which the caption says.
with_page_titles <- function(graph, area, ruler) {
  boxes <- graph$boxes
  if (!is_overview(graph) && graph$level %in% c("table", "column")) {
    schema <- as_utf8(boxes$schema)
    database <- as_utf8(boxes$database)
    of_database <- is_named_after(area, database)
    told <- is_named_after(area, schema) | is_named_after(area, paste0(database, ".", schema)) |
      (of_database & is_default_schema(schema))
    title <- text_blocks(ifelse(told, boxes$table, boxes$title), "title", ruler)
    # Two systems may have a database of that name.
    twice <- boxes$database[!duplicated(boxes$place)]
    in_title <- of_database & !boxes$database %in% twice[duplicated(twice)]
    boxes$made_in <- ifelse(in_title, "", only_place(boxes$place, area, !graph$unfed))
    graph$boxes <- with_title(without_place(boxes, in_title | nzchar(boxes$made_in), ruler), title)
  }
  graph
}

is_named_after <- function(area, name) {
  area == name | area == paste("Rest of", name) | startsWith(area, paste0(name, "."))
}

# For each box that is `made`, its place if all that its area makes is there too; else "".
only_place <- function(place, area, made) {
  first <- place[made][match(area, area[made])]
  ifelse(made & !area %in% area[made & place != first], place, "")
}

# The place is a box's first note.
without_place <- function(boxes, told, ruler) {
  place <- text_blocks(ifelse(told, boxes$place, ""), "small", ruler)
  boxes$detail_lines <- Map(function(lines, n) lines[seq_along(lines) > n],
                            boxes$detail_lines, lengths(place$lines))
  boxes$notes_height <- boxes$notes_height - place$height
  boxes
}
