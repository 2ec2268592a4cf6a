# The marks of a drill-down picture or a map. Containers are the scene's `ground`, under the lines.

nested_scene <- function(graph, ruler, options) {
  graph[c("width", "height")] <- graph$nest[c("width", "height")]
  frame <- page_frame(settle_nest(graph, 0, 0), ruler, options)
  graph <- settle_nest(graph, frame$left, frame$top)
  c(framed_scene(graph, frame, options), list(ground = container_marks(graph$containers)))
}

# Copies the nest's positions to the graph, in the form that the other levels have.
settle_nest <- function(graph, right, down) {
  none <- numeric()
  empty <- list(
    points = list(link = none, x = none, y = none),
    labels = list(link = none, x = none, y = none, height = none)
  )
  nest <- move_nest(merge_nests(list(empty, graph$nest)), right, down)
  area <- c("x", "y", "width", "height")
  areas <- function(id) take(nest$units[area], match(id, nest$units$id))
  graph$boxes[area] <- areas(-seq_along(graph$boxes$name))
  graph$containers[area] <- areas(seq_along(graph$containers$name))
  graph$rows$y <- none
  graph$labels <- c(nest$labels[c("link", "y", "height")], list(layer = seq_along(nest$labels$x)))
  graph$grid <- list(start = round(nest$labels$x), label = 0 * nest$labels$x)
  boxes <- graph$boxes
  links <- graph$links
  points <- take(nest$points, order_by(nest$points$link, nest$points$x))
  graph$links$back <- links$back <- boxes$x[links$from] > boxes$x[links$to]
  end <- function(x, last) {
    list(link = seq_along(x), x = x, y = points$y[!duplicated(points$link, fromLast = last)])
  }
  points <- bind_tables(list(
    end((boxes$x + boxes$width)[ifelse(links$back, links$to, links$from)], FALSE), points,
    end(boxes$x[ifelse(links$back, links$from, links$to)], TRUE)
  ))
  graph$points <- take(points, order_by(points$link, points$x * (1 - 2 * links$back[points$link])))
  graph
}

drill_caption <- function(graph, options) {
  flows <- sum(graph$links$count, graph$boxes$inside)
  counts <- paste(Map(count_of, c(graph$totals, flows), c(drill_nouns, "flow")), collapse = ", ")
  shown <- sentences(join_present(list(counts, describe_filter(options)), " "), graph$left_out)
  if (graph$closed || any(graph$boxes$lump)) paste("Collapsed further to fit.", shown) else shown
}

# A title stands on a band across the top of its container, and all doors are below that.
container_marks <- function(containers) {
  if (length(containers$name) == 0) {
    return(NULL)
  }
  id <- seq_along(containers$name)
  system <- containers$depth == 1
  x <- containers$x
  y <- containers$y
  head <- containers$head
  shape <- function(y, ...) rect_marks(x, y, containers$width, ..., box = id)
  shade <- function(strength) tint(containers$colour, strength)
  band <- ifelse(system, shade(0.32), shade(0.13))
  halo <- rect_marks(
    x - 4, y - 4, containers$width + 8, containers$height + 8,
    stroke = ink$highlight, weight = 6, radius = 14, box = id
  )
  rects <- bind_tables(list(
    take(halo, containers$focus),
    shape(y, containers$height, ifelse(system, shade(0.06), ink$paper), radius = 10),
    shape(y, head, band, radius = 10), shape(y + head - 10, 10, band),
    shape(
      y, containers$height,
      stroke = ifelse(containers$focus, ink$focus, containers$colour),
      weight = ifelse(containers$focus, 2, 1), radius = 10
    )
  ))
  left <- x + spacing$pad
  list(rects = take(rects, order_by(rects$box)), texts = bind_tables(list(
    text_marks(containers$title_lines, left, y + 7, "title", box = id),
    text_marks(containers$note_lines, left, y + 7 + containers$title_height, "small", box = id)
  )))
}

paint_ground <- function(scene) {
  if (!is.null(scene$ground)) {
    paint_rects(scene$ground$rects)
    paint_texts(scene$ground$texts)
  }
  if (length(scene$halos$x) > 0) paint_rects(scene$halos)
}

svg_ground <- function(scene) {
  ground <- scene$ground
  groups <- if (!is.null(ground)) {
    name <- xml_escape(scene$graph$containers$name)
    owner <- c(ground$rects$box, ground$texts$box)
    marks <- join_groups(svg_marks(ground$rects, ground$texts), owner, length(name), "")
    sprintf('<g class="container" data-name="%1$s"><title>%1$s</title>%2$s</g>', name, marks)
  }
  c(groups, if (length(scene$halos$x) > 0) svg_marks(scene$halos, take(scene$texts, 0)))
}

json_containers <- function(graph, framed, pixels) {
  containers <- graph$containers
  if (length(containers$name) == 0) {
    return("[]")
  }
  id <- seq_along(containers$name)
  held <- lapply(id, function(i) graph$boxes$name[graph$path[, containers$depth[i]] == i])
  json_array(framed(
    containers,
    name = json_string(containers$name), kind = json_string(containers$kind),
    colour = json_string(containers$colour), focus = json_flag(containers$focus),
    title_height = pixels(containers$head),
    boxes = json_arrays(json_string(unlist(held)), rep(id, lengths(held)), length(id))
  ))
}
