# How tall each item is, and how far below an item's top each wire leaves and arrives.

# On a card a wire meets the middle of its row. A way back runs a little lower, so that it does
# not hide the way there.
card_ports <- function(net, place, boxes, rows, links) {
  lanes <- length(net$item) - length(boxes$head) - length(rows$height)
  size <- c(boxes$head, rows$height, rep(4, lanes))
  top <- stack_offsets(size, net$item, order_by(place))
  middle <- top + size / 2
  wires <- net$wires
  lower <- 6 * links$back[wires$link]
  none <- numeric()
  list(
    height = group_sum(size, net$item, length(net$layer)),
    box_top = 0, row_top = top[net$boxes + seq_along(rows$height)], swerve = 0 * lower,
    leave = middle[wires$from] + lower * wires$first,
    arrive = middle[wires$to] + lower * wires$last,
    labels = list(link = none, box = none, top = none, height = none)
  )
}

# On a plain box in a container the wires spread along each side, in the order of their other ends.
box_ports <- function(net, place, boxes, links) {
  wires <- net$wires
  items <- length(net$layer)
  weight <- links$weight[wires$link]
  from <- net$item[wires$from]
  pitch <- even(weight + 7)
  leaving <- group_sum(pitch, from, items)
  leave <- stack_offsets(pitch, from, order_by(from, place[wires$to])) + pitch / 2
  arrivals <- arrival_ports(net, place, links, pitch)
  height <- pmax(leaving, arrivals$span)
  own <- seq_len(net$boxes)
  height[own] <- pmax(boxes$head, height[own] + 8)
  indent <- (height - arrivals$span) / 2
  labels <- arrivals$labels
  labels$top <- labels$top + indent[labels$box]
  list(
    height = height, row_top = numeric(), leave = leave + (height - leaving)[from] / 2,
    arrive = arrivals$offset + indent[net$item[wires$to]], labels = labels
  )
}

# Lines share a label only if they have the same processes, not merely as many.
label_ids <- function(links) {
  2 * dense_rank(vapply(links$processes, paste, "", collapse = "\n")) + links$back
}

# Labels stand in front of the right-hand box, within its height, so nothing else can be there.
# Neighbouring wires of one process pass through one label.
arrival_ports <- function(net, place, links, pitch) {
  wires <- net$wires
  sorted <- order_by(wires$to, place[wires$from])
  to <- net$item[wires$to[sorted]]
  link <- wires$link[sorted]
  pitch <- pitch[sorted]
  label_height <- links$label_height[link] * wires$last[sorted]
  kind <- pair_rank(to, links$label_id[link])
  group <- cumsum(kind != c(0, kind)[seq_along(kind)])
  first <- first_of(group)
  labelled <- label_height[first] > 0
  bundle <- group_sum(pitch, group, length(first))
  size <- pmax(bundle, label_height[first]) + 4 * labelled
  top <- stack_offsets(size, to[first])
  offset <- numeric(length(sorted))
  offset[sorted] <- (top + (size - bundle) / 2)[group] + stack_offsets(pitch, group) + pitch / 2
  labels <- list(link = link[first], box = to[first], top = top + 2, height = size - 4)
  span <- group_sum(size, to[first], length(net$layer))
  list(offset = offset, span = span, labels = take(labels, labelled))
}
