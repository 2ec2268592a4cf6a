# Lines between plain boxes. Those of one source leave as one trunk, and those of one process meet
# in one label in front of their target. So a box need not grow to hold them.

junction_rules <- list(most = 3, bare = 8, gap = 4, way_back = 7, bend = 21, lead = 13)

# What each link's junction is called (`junction`), and says (`junction_label`). A view is its own
# process, so that is not said twice. A box with many processes has one junction for all.
name_junctions <- function(graph) {
  links <- graph$links
  n <- length(graph$boxes$name)
  key <- vapply(links$processes, paste, "", collapse = "\n")
  label <- ifelse(lengths(links$processes) == 1, short_process(links$label), links$label)
  label[graph$boxes$kind[links$to] == "view" & lengths(links$processes) == 1] <- ""
  distinct <- function(to, text) tabulate(to[!duplicated(pair_rank(to, dense_rank(text)))], n)
  busy <- (distinct(links$to, key) > junction_rules$most)[links$to]
  each <- distinct(rep(links$to, lengths(links$processes)), as.character(unlist(links$processes)))
  links$junction <- replace(key, busy, "")
  links$junction_label <- ifelse(busy, count_of(each[links$to], "process", "processes"), label)
  links
}

# A script is known by its file's name, and a package's task by the package and its own name.
short_process <- function(process) {
  process <- sub("^(.*?) / .* / ", "\\1 / ", process, perl = TRUE)
  sub("^.*/([^/]+[.]sql)$", "\\1", process, perl = TRUE, ignore.case = TRUE)
}

# `spans` are links from left to right. Only lines that look alike may share a trunk. The only line
# of a source has none to share with, and so joins the others that go its way.
trunks_of <- function(spans, junction) {
  look <- spans$back + 2 * spans$direct + 4 * spans$added + 8 * spans$removed +
    16 * is_ordered(spans)
  alone <- tabulate(spans$left)[spans$left] == 1
  pair_rank(ifelse(alone, 2 * junction, 2 * spans$left + 1), look)
}

junctions_of <- function(spans) {
  pair_rank(spans$right, 2 * dense_rank(spans$junction) + spans$back)
}

junction_size <- function(label_height) {
  pmax.int(label_height, junction_rules$bare) + junction_rules$gap
}

# An item is a box with its junctions, which may be taller. `box_top` is where the box is in it.
junction_ports <- function(net, place, boxes, links) {
  wires <- net$wires
  items <- length(net$layer)
  own <- seq_len(net$boxes)
  junction <- junctions_of(links)
  first <- first_of(junction)
  box <- links$right[first]
  size <- junction_size(links$label_height[first])
  centre <- group_sum(place[wires$from[wires$last]], junction, length(first)) / tabulate(junction)
  span <- group_sum(size, box, items)
  height <- pmax.int(c(boxes$head, rep(junction_rules$bare, items - net$boxes)), span)
  top <- stack_offsets(size, box, order_by(box, centre)) + (height - span)[box] / 2
  arrive <- ifelse(wires$last, (top + size / 2)[junction[wires$link]], junction_rules$bare / 2)
  to <- net$item[wires$to]
  # Junctions keep their order, drawn together, on the side of the box.
  reach <- pmin.int(1, (c(boxes$head, height[-own]) - 10) / height)[to]
  reach[span[to] <= c(boxes$head, height[-own])[to]] <- 1
  labels <- list(
    link = first, box = box, top = top + junction_rules$gap / 2, height = size - junction_rules$gap
  )
  lower <- junction_rules$way_back * (links$back[wires$link] & wires$first)
  list(
    height = height, box_top = (height[own] - boxes$head) / 2, row_top = numeric(),
    leave = height[net$item[wires$from]] / 2 + lower, arrive = arrive,
    swerve = round((arrive - height[to] / 2) * (reach - 1)),
    labels = take(labels, links$label_height[first] > 0)
  )
}
