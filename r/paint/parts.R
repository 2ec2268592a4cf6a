# The containers, boxes and rows of a laid-out graph as one table, in that order. A part's `number`
# is its place among those of its `type`, and its `parent` is the part that holds it (0: none).

scene_parts <- function(graph) {
  rows <- graph$rows
  rows[c("x", "width")] <- take(graph$boxes[c("x", "width")], rows$box)
  tables <- list(container = graph$containers, box = graph$boxes, row = rows)
  parts <- bind_tables(Map(function(table, type) {
    if (length(table$name) > 0) {
      c(table[c("name", "x", "y", "width", "height")], table_of(
        number = seq_along(table$name), type = type, page = linked_files(table, "")
      ))
    }
  }, tables, names(tables)))
  held <- c(holders(graph$containers, graph), holders(graph$boxes, graph))
  c(parts, list(parent = c(held, length(graph$containers$name) + rows$box)))
}

# For each area, the smallest container around it, or 0.
holders <- function(areas, graph) {
  around <- graph$containers
  holder <- numeric(length(areas$name))
  for (i in order_by(-as.numeric(around$width * around$height))) {
    holder[lies_within(areas, take(around, i)) & areas$height < around$height[i]] <- i
  }
  holder
}

lies_within <- function(inner, outer) {
  inner$x >= outer$x & inner$x + inner$width <= outer$x + outer$width &
    inner$y >= outer$y & inner$y + inner$height <= outer$y + outer$height
}

# The part that each box, or its row, is.
part_of <- function(graph, box, row) {
  before <- length(graph$containers$name)
  ifelse(row > 0, before + length(graph$boxes$name) + row, (before + box) * (box > 0))
}
