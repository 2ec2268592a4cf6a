# Writes the geometry of a level's pages as JSON, in the pixels of their PNG files.

json_text <- function(level, scenes, files) {
  pages <- json_array(unlist(Map(json_page, scenes, files)))
  paste0(json_objects(level = json_string(level), pages = pages), "\n")
}

json_string <- function(text) {
  text <- gsub("([\"\\\\])", "\\\\\\1", text, perl = TRUE)
  odd <- grepl("[\\x01-\\x1f]", text, perl = TRUE)
  if (any(odd)) {
    for (code in 1:31) {
      text[odd] <- gsub(intToUtf8(code), sprintf("\\u%04x", code), text[odd], fixed = TRUE)
    }
  }
  sprintf('"%s"', text)
}

json_flag <- function(flag) {
  c("false", "true")[1 + flag]
}

json_tag <- function(tagged) {
  json_string(c("", tag_states$state)[1 + tagged])
}

json_array <- function(items) {
  paste0("[", paste(items, collapse = ",\n"), "]")
}

json_arrays <- function(items, group, n) {
  sprintf("[%s]", join_groups(items, group, n, ","))
}

# One object for each element of the named vectors, which are JSON already.
json_objects <- function(...) {
  fields <- list(...)
  template <- paste0("{", paste0('"', names(fields), '":%s', collapse = ","), "}")
  do.call(sprintf, c(list(template), unname(fields)))
}

json_page <- function(scene, file) {
  graph <- scene$graph
  pixels <- function(x) number_text(x * scene$zoom)
  framed <- function(area, ...) {
    json_objects(
      ...,
      x = pixels(area$x), y = pixels(area$y),
      width = pixels(area$width), height = pixels(area$height)
    )
  }
  boxes <- graph$boxes
  rows <- take(graph$rows, order_by(graph$rows$y))
  rows[c("x", "width")] <- take(boxes[c("x", "width")], rows$box)
  row_text <- framed(
    rows,
    name = json_string(rows$name), focus = json_flag(rows$focus), tagged = json_tag(rows$tagged),
    page = json_string(page_files(rows, ".png"))
  )
  labels <- label_boxes(graph)
  label_text <- graph$links$junction_label[labels$link]
  json_objects(
    file = json_string(file), title = json_string(scene$title),
    kind = json_string(c(graph[["kind"]], "whole")[1]),
    width = pixels(scene$width), height = pixels(scene$height),
    font_px = pixels(min(scene$texts$size)),
    boxes = json_array(framed(
      boxes,
      name = json_string(boxes$name), colour = json_string(boxes$colour),
      focus = json_flag(boxes$focus), inside = number_text(boxes$inside),
      stub = json_flag(is_stub(boxes)), page = json_string(page_files(boxes, ".png")),
      kind = json_string(boxes$kind), tagged = json_tag(boxes$tagged),
      also_from = json_arrays(
        json_string(as.character(unlist(boxes$also_from))),
        rep(seq_along(boxes$also_from), lengths(boxes$also_from)), length(boxes$name)
      ),
      rows = json_arrays(row_text, rows$box, length(boxes$name))
    )),
    containers = json_containers(graph, framed, pixels),
    labels = json_array(framed(labels, text = json_string(label_text))),
    edges = json_array(json_edges(graph$links, graph$points, pixels))
  )
}

json_edges <- function(links, points, pixels) {
  n <- length(links$from)
  processes <- json_string(as.character(unlist(links$processes)))
  json_objects(
    source = json_string(links$source), target = json_string(links$target),
    kind = json_string(c("indirect", "direct")[1 + links$direct]), back = json_flag(links$back),
    ordered = json_flag(is_ordered(links)),
    count = number_text(links$count), label = json_string(links$label),
    processes = json_arrays(processes, rep(seq_len(n), lengths(links$processes)), n),
    points = json_arrays(sprintf("[%s,%s]", pixels(points$x), pixels(points$y)), points$link, n)
  )
}
