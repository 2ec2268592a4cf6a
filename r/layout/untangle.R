# Gives the tangled parts of a one-page picture a layer more, where that saves many crossings.
#
# The boxes of such a part get a `sketch_y`, from which order_net() starts. For others it is NA.

# Takes and gives a graph that fits. Annealing spreads one stage over several columns, which is
# worth it only where all lines are drawn.
untangle_graph <- function(graph, ruler, options) {
  size <- tabulate(graph$boxes$part)
  chosen <- which(size >= 25)
  if (length(chosen) == 0 || is_overview(graph) || !options$all_lines) {
    return(graph)
  }
  rounds <- affordable_rounds(graph, chosen)
  if (rounds < 25) {
    return(graph)
  }
  wider <- graph
  wider$boxes$sketch_y <- rep(NA_real_, sum(size))
  for (part in split_parts(wider)[chosen]) {
    boxes <- untangle_part(part, rounds, has_cards(graph))
    wider$boxes$layer[boxes$id] <- boxes$layer
    wider$boxes$sketch_y[boxes$id] <- boxes$sketch_y
  }
  wider <- fit_graph(wider, ruler, options)
  if (is.null(wider)) graph else wider
}

# A round moves each box, and tests each line against all others of its part.
affordable_rounds <- function(graph, chosen) {
  part <- graph$boxes$part
  links <- graph$links
  lines <- tabulate(part[links$from[first_of(pair_rank(links$from, links$to))]], max(part))
  work <- tabulate(part) + lines^2 / 200
  min(10000 %/% sum(work[chosen]), 250)
}

untangle_part <- function(part, rounds, cards) {
  boxes <- part$boxes
  links <- part$links
  net <- part_net(part, cards)
  plain <- order_net(net, 2)
  if (plain$crossings < 8 || (!cards && has_wrapped_fan(links))) {
    return(boxes)
  }
  pair <- pair_rank(links$left, links$right)
  lines <- c(take(links[c("left", "right")], first_of(pair)), list(weight = tabulate(pair)))
  busiest <- which.max(tabulate(net$wires$layer[net$wires$first & net$wires$last]))
  height <- (plain$rank - 0.5) / tabulate(net$layer)[net$layer]
  start <- list(x = boxes$layer + (boxes$layer > busiest), y = height[seq_len(net$boxes)])
  history <- anneal_sketch(start, lines, rounds)
  # A sketch knows nothing of trunks, so several are tried as they would be drawn.
  tried <- if (cards) rounds else round(rounds * seq(1, 0.45, by = -0.05))
  parts <- lapply(history[tried], function(sketch) {
    part$boxes[c("layer", "sketch_y")] <- list(dense_rank(sketch$x), sketch$y)
    part
  })
  crossings <- vapply(parts, function(part) sketched_order(part_net(part, cards))$crossings, 0)
  if (min(crossings) < 0.9 * plain$crossings) parts[[which.min(crossings)]]$boxes else boxes
}

# Annealing would pull the columns of a wrapped fan back into one.
has_wrapped_fan <- function(links) {
  leaf <- tabulate(c(links$left, links$right)) == 1
  max(tabulate(links$left[leaf[links$right]]), tabulate(links$right[leaf[links$left]])) >
    fan_rules$least
}

# A ribbon is as high as the straight lines of its lanes are, on average.
with_sketch <- function(net, boxes, links) {
  y <- boxes$sketch_y
  if (is.null(y) || anyNA(y)) {
    return(net)
  }
  wires <- net$wires
  left <- links$left[wires$link]
  right <- links$right[wires$link]
  along <- (wires$layer + 1 - boxes$layer[left]) / (boxes$layer[right] - boxes$layer[left])
  item <- net$item[wires$to]
  n <- length(net$layer)
  height <- group_sum(round(y[left] + along * (y[right] - y[left])), item, n) / tabulate(item, n)
  net$sketch_y <- replace(height, seq_along(y), y)
  net
}
