# Lays out each connected part alone, then packs the parts on one grid of layers.
#
# The result is the graph with positions on its boxes and rows, and three more tables: `hops`
# (a link's passage through one gap), `labels` and `grid` (where each layer and gap lies).

# Pages are many, so each gets less of a search for its best order.
lay_out <- function(graph, starts = if (is.null(graph$heading)) 8 else 2) {
  parts <- Map(arrange_part, split_parts(graph), graph$parts$limit, has_cards(graph), starts)
  parts <- pack_parts(parts, graph)
  gather <- function(name) bind_tables(lapply(parts, `[[`, name))
  boxes <- gather("boxes")
  rows <- gather("rows")
  placed <- c("layer", "y", "height", "stack")
  graph$boxes[placed] <- take(boxes[placed], order_by(boxes$id))
  graph$rows$y <- rows$y[order_by(rows$id)]
  graph$hops <- gather("hops")
  graph$labels <- gather("labels")
  graph$grid <- layer_grid(graph)
  graph$boxes$x <- graph$grid$x[graph$boxes$layer]
  graph$boxes$width <- graph$grid$width[graph$boxes$layer]
  graph$width <- max(graph$grid$end)
  graph$height <- max(vapply(parts, `[[`, 0, "bottom"))
  graph
}

span_fields <- c(
  "back", "direct", "added", "removed", "weight", "junction", "label_height", "label_width"
)

# Within a part, boxes and rows are numbered afresh, and links run from left to right.
split_parts <- function(graph) {
  part <- graph$boxes$part
  n <- max(part)
  row_part <- part[graph$rows$box]
  box_number <- stack_offsets(rep(1, length(part)), part) + 1
  row_number <- c(0, stack_offsets(rep(1, length(row_part)), row_part) + 1)
  boxes <- c(graph$boxes[c("layer", "head", "width")], list(id = seq_along(part)))
  boxes$sketch_y <- graph$boxes$sketch_y
  rows <- list(
    id = seq_along(row_part), box = box_number[graph$rows$box], height = graph$rows$height
  )
  links <- graph$links
  either <- function(forward, backward) ifelse(links$back, links[[backward]], links[[forward]])
  links <- take(which = links$from != links$to, c(
    links[span_fields],
    list(
      id = seq_along(links$from), part = part[links$from],
      left = box_number[either("from", "to")], right = box_number[either("to", "from")],
      left_row = row_number[either("from_row", "to_row") + 1],
      right_row = row_number[either("to_row", "from_row") + 1]
    )
  ))
  Map(
    function(b, r, l) list(boxes = take(boxes, b), rows = take(rows, r), links = take(links, l)),
    members_of(part, n), members_of(row_part, n), members_of(links$part, n)
  )
}

part_net <- function(part, cards) {
  links <- part$links
  bundle <- if (cards) pairs_of(links) else trunks_of(links, junctions_of(links))
  with_sketch(build_net(part$boxes, part$rows, links, bundle, !cards), part$boxes, links)
}

arrange_part <- function(part, limit, cards, starts) {
  boxes <- part$boxes
  links <- part$links
  net <- part_net(part, cards)
  state <- order_net(net, starts)
  ports <- if (cards) {
    card_ports(net, state$place, boxes, part$rows, links)
  } else {
    junction_ports(net, state$place, boxes, links)
  }
  top <- place_items(net, state$rank, ports, limit)
  own <- seq_len(net$boxes)
  wires <- net$wires
  labels <- ports$labels
  list(
    boxes = list(
      id = boxes$id, layer = boxes$layer, y = top[own] + ports$box_top,
      height = ports$height[own] - 2 * ports$box_top
    ),
    rows = list(id = part$rows$id, y = top[part$rows$box] + ports$row_top),
    hops = list(
      link = links$id[wires$link], layer = wires$layer, first = wires$first, last = wires$last,
      y = top[net$item[wires$from]] + ports$leave, y_end = top[net$item[wires$to]] + ports$arrive,
      swerve = ports$swerve
    ),
    labels = list(
      link = links$id[labels$link], layer = boxes$layer[labels$box],
      y = top[labels$box] + labels$top, height = labels$height
    ),
    bottom = max(top + ports$height), depth = max(boxes$layer)
  )
}

# Parts go one below another, in the stacks that fit_graph() chose.
pack_parts <- function(parts, graph) {
  figure <- function(name) vapply(parts, `[[`, 0, name)
  sorted <- part_order(graph, figure("depth"), figure("bottom"))
  parts <- parts[sorted]
  stack <- graph$parts$stack[sorted]
  height <- figure("bottom") + spacing$part_gap
  layers_before <- cumsum(c(0, group_max(figure("depth"), stack, max(stack))))
  Map(move_part, parts, stack, layers_before[stack], stack_offsets(height, stack))
}

move_part <- function(part, stack, layers, down) {
  for (name in c("boxes", "hops", "labels")) {
    part[[name]]$layer <- part[[name]]$layer + layers
    part[[name]]$y <- part[[name]]$y + down
  }
  part$boxes$stack <- rep(stack, length(part$boxes$id))
  part$rows$y <- part$rows$y + down
  part$hops$y_end <- part$hops$y_end + down
  part$bottom <- part$bottom + down
  part
}

# Boxes of a layer share one width and wires bend only between layers, so none can meet a box.
# From left to right a layer has: its labels, its boxes, and a gap that widens with its slopes
# and crossings.
layer_grid <- function(graph) {
  boxes <- graph$boxes
  links <- graph$links
  hops <- graph$hops
  n <- max(boxes$layer)
  label <- group_max(links$label_width[graph$labels$link], graph$labels$layer, n)
  climb <- abs(hops$y_end - hops$y)
  wired <- tabulate(hops$layer, n) > 0
  bend <- 0.13 * group_max(climb, hops$layer, n) + 0.45 * sqrt(group_sum(climb, hops$layer, n))
  if (!has_cards(graph)) bend <- bend + pmax.int(10 * sqrt(gap_crossings(hops, n)) - 25, 0)
  spaced <- function(bend) spaced_grid(graph, boxes$layer, label, wired, bend)
  tight <- spaced(0)
  extra <- spaced(round(pmin.int(bend + 16 * has_cards(graph), 260)))$behind - tight$behind
  share <- clamp((graph$room - max(tight$end)) / max(sum(extra), 1), 0, 1)
  spaced(tight$behind - spacing$lead + floor(extra * share))
}

gap_crossings <- function(hops, n) {
  sorted <- order_by(hops$y, hops$y_end)
  vapply(members_of(hops$layer[sorted], n, dense_rank(hops$y_end)[sorted]), count_inversions, 0)
}

spaced_grid <- function(graph, layer, label, wired, bend) {
  links <- graph$links
  n <- length(label)
  width <- group_max(graph$boxes$width, layer, n)
  bend <- pmax.int(bend, ifelse(c(label[-1], 0) > 0, 24, 50))
  loops <- spacing$loop * (tabulate(layer[links$from[links$from == links$to]], n) > 0)
  front <- c(0, spacing$lead * wired[-n]) + label + (junction_rules$bend + 4) * (label > 0)
  behind <- ifelse(wired, spacing$lead + pmax.int(bend, loops), loops + 64 * (seq_len(n) < n))
  end <- cumsum(front + width + behind)
  x <- end - behind - width
  list(start = x - front, label = label, x = x, width = width, end = end, behind = behind)
}
