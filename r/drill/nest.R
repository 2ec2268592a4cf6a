# Lays out containers from the inside out. The members of each are layered, ordered and placed like
# any graph, between a layer of doors on the left and one on the right, through which lines pass.
#
# A nest has a `width` and `height`, the `units`, `points` and `labels` within it, and `doors`: the
# height at which each line passes its border. Units are numbered as in the graph's `path`.

nest_graph <- function(graph) {
  links <- graph$links
  links <- c(links, list(
    id = seq_along(links$from), left = links$from, right = links$to,
    back = logical(length(links$from))
  ))
  nest <- nest_members(graph, seq_along(graph$boxes$name), links, 1, NULL)
  # The second pass knows where each line is heading beyond its container.
  middle <- nest$units$y + nest$units$height / 2
  middle <- middle[match(-seq_along(graph$boxes$name), nest$units$id)]
  graph$nest <- nest_members(graph, seq_along(graph$boxes$name), links, 1, middle)
  graph
}

nest_members <- function(graph, boxes, links, depth, middle) {
  ids <- unique(graph$path[boxes, depth])
  member <- match(graph$path[, depth], ids)
  member[-boxes] <- NA
  layered <- layer_members(links, member, length(ids))
  links <- layered$links
  nests <- lapply(seq_along(ids), function(i) {
    if (ids[i] < 0) {
      return(box_nest(graph$boxes, ids[i]))
    }
    own <- which(member == i)
    touching <- take(links, links$left %in% own | links$right %in% own)
    wrap_nest(nest_members(graph, own, touching, depth + 1, middle), graph$containers, ids[i])
  })
  apart <- !((member[links$left] == member[links$right]) %in% TRUE)
  links <- take(links, apart)
  wired <- which(seq_along(ids) %in% member[c(links$left, links$right)])
  loose <- nests[setdiff(seq_along(ids), wired)]
  joined <- if (length(wired) > 0) {
    list(join_nests(nests[wired], layered$layer[wired], links, match(member, wired), middle))
  }
  shelve_nests(c(joined, loose), length(joined))
}

# A line is turned round in the innermost container that holds both of its ends.
layer_members <- function(links, member, n) {
  from <- member[links$left]
  to <- member[links$right]
  between <- which(from != to)
  pairs <- c(list(from = from, to = to), links[c("count", "direct")])
  layered <- assign_layers(list(boxes = list(name = seq_len(n)), links = take(pairs, between)))
  turned <- between[layered$links$back]
  links$back[turned] <- TRUE
  links$left[turned] <- links$to[turned]
  links$right[turned] <- links$from[turned]
  layer <- layered$boxes$layer
  layer[!seq_len(n) %in% c(from[between], to[between], to[is.na(from)])] <- max(layer)
  list(links = links, layer = layer)
}

box_nest <- function(boxes, id) {
  size <- list(width = boxes$width[-id], height = boxes$head[-id])
  c(size, list(plain = TRUE, units = c(list(id = id, x = 0, y = 0), size)))
}

wrap_nest <- function(nest, containers, id) {
  pad <- 16
  width <- max(nest$width + 2 * pad, containers$width[id])
  height <- containers$head[id] + nest$height + 2 * pad
  nest <- move_nest(nest, (width - nest$width) %/% 2, containers$head[id] + pad)
  own <- list(id = id, x = 0, y = 0, width = width, height = height)
  nest$units <- bind_tables(list(own, nest$units))
  nest[c("width", "height", "plain")] <- list(width, height, FALSE)
  nest
}

move_nest <- function(nest, right, down) {
  for (name in intersect(c("units", "points", "labels", "doors"), names(nest))) {
    nest[[name]]$x <- nest[[name]]$x + right
    nest[[name]]$y <- nest[[name]]$y + down
  }
  nest
}

merge_nests <- function(nests) {
  names <- c(units = "units", points = "points", labels = "labels", doors = "doors")
  tables <- lapply(names, function(name) Filter(length, lapply(nests, `[[`, name)))
  lapply(Filter(length, tables), bind_tables)
}

# Members that no line touches stand in rows below the `joined` ones (0 or 1 nest).
shelve_nests <- function(nests, joined) {
  gap <- spacing$box_gap
  width <- vapply(nests, `[[`, 0, "width") + gap
  height <- vapply(nests, `[[`, 0, "height") + gap
  room <- max(width, if (joined == 0) 1.4 * sqrt(sum(width * height)))
  shelf <- fill_lines(replace(width, seq_len(joined), room), room)
  tall <- group_max(height, shelf, max(shelf))
  x <- stack_offsets(width, shelf)
  moved <- Map(move_nest, nests, x, (cumsum(tall) - tall)[shelf])
  c(merge_nests(moved), list(width = max(x + width) - gap, height = sum(tall) - gap))
}
