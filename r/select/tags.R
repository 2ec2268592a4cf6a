# Marks for tagged data. The caller works out where it has spread, and the picture only shows that.

# From the weakest to the strongest. A `tagged` field holds an index into these, or 0.
tag_states <- list(
  state = c("may hold", "derived", "copy"),
  words = c("May hold %s", "Derived from %s", "Holds %s"),
  fill = c("#FFFFFF", "#FFFFFF", "#B0135B"), stroke = c("#66768A", "#B0135B", "#B0135B"),
  radius = c(0, 4, 4), sign = c(0x25a1, 0x25cb, 0x25cf)
)

# Each line of `text` has a state, a table's full name and a column, between tabs. A node gets the
# state of its own name, and as `table_tagged` the strongest in its table.
with_tags <- function(nodes, text) {
  nodes$tagged <- nodes$table_tagged <- numeric(length(nodes$system))
  lines <- strsplit(text, "\r?\n", perl = TRUE)[[1]]
  words <- strsplit(lines[nzchar(lines)], "\t", fixed = TRUE)
  if (length(words) > 0) {
    field <- function(i) vapply(words, function(line) c(line, "", "")[i], "")
    check_choice("state of a tag", field(1), tag_states$state)
    state <- match(field(1), tag_states$state)
    strongest <- function(own, given) {
      group_max(state, match(given, given), length(given) + 1)[match(own, given, length(given) + 1)]
    }
    plain <- function(name) chartr("\t\r\n", "   ", name)
    table <- plain(dotted_name(nodes[name_parts[1:4]]))
    nodes$table_tagged <- strongest(table, field(2))
    nodes$tagged <- strongest(
      paste(table, plain(nodes$column), sep = "\t"), paste(field(2), field(3), sep = "\t")
    )
  }
  nodes
}

# The strongest state in each group 1 to n.
strongest_tag <- function(tagged, group, n) {
  group_max(tagged[!is.na(group)], group[!is.na(group)], n)
}

# The legend's words for each state.
tag_words <- function(options) {
  sprintf(tag_states$words, if (nzchar(options$tag)) options$tag else "tagged data")
}

shown_tags <- function(graph) {
  rev(intersect(seq_along(tag_states$state), c(graph$boxes$tagged, graph$rows$tagged)))
}

# A dot fits in the padding at the right of a box or row, so marks change no layout.
tag_dots <- function(tagged, right, middle, ...) {
  look <- take(tag_states, pmax.int(tagged, 1))
  dots <- rect_marks(right - 11, middle - 4, 8, 8, look$fill, look$stroke, 1.5, look$radius, ...)
  take(dots, tagged > 0)
}
