# The drill-down picture: the most open view that is easy to read and fits the page.

drill_scene <- function(lineage, flows, colours, left_out, ruler, options) {
  estate <- drill_estate(lineage$nodes, flows, colours, options)
  views <- drill_views(estate$grain)
  tried <- NULL
  for (i in seq_along(views$room)) {
    fold <- fold_estate(estate, views$room[i], views$reach[i])
    last <- i == length(views$room)
    if (!last && (identical(fold, tried) || is_crowded(estate, fold, options$max_side))) next
    tried <- fold
    graph <- drill_graph(estate, fold)
    graph$closed <- views$reach[i] < views$reach[1]
    graph$left_out <- left_out
    graph$caption <- drill_caption(graph, options)
    scene <- nested_scene(nest_graph(measure_drill(graph, ruler)), ruler, options)
    if (scene$width <= options$max_side && scene$height <= options$max_height) break
  }
  scene
}

# From the most open view to the most collapsed. `room` is how many members a container shows.
# `reach` is 2 to open the focus's neighbours too, 1 for the focus alone, and 0 to open nothing.
drill_views <- function(grain) {
  rooms <- c(Inf, 96, 48, 24, 16, 12, 10, 8, 6, 5, 4, 3, 2, 1)
  bind_tables(list(
    if (grain > 1) table_of(room = rooms[rooms >= 3], reach = 2),
    table_of(room = rooms, reach = 1), table_of(room = rooms, reach = 0)
  ))
}

# Well before a page is full, it has too many boxes and lines to follow.
is_crowded <- function(estate, fold, max_side) {
  from <- fold$box[estate$pairs$from]
  to <- fold$box[estate$pairs$to]
  lines <- sum(!duplicated(pair_rank(from, to)) & from != to)
  max(fold$box) > max(max_side / 100, 20) || lines > max(max_side / 80, 30)
}

measure_drill <- function(graph, ruler, room = spacing$box_text) {
  graph <- measure_graph(graph, ruler, room)
  containers <- graph$containers
  title <- text_blocks(containers$title, "title", ruler)
  note <- text_blocks(containers$note, "small", ruler, Inf)
  graph$containers <- c(containers, list(
    title_lines = title$lines, note_lines = note$lines, title_height = title$height,
    head = even(title$height + note$height + 14),
    width = pmax(title$width, note$width) + 2 * spacing$pad + 2
  ))
  graph
}
