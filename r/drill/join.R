# Joins the members of one container with lines. `member` gives each box's nest, or NA outside.

join_nests <- function(nests, layer, links, member, middle) {
  plan <- door_plan(nests, layer, links, member, middle)
  links <- plan$links
  net <- build_net(plan$boxes, plan$rows, links)
  # A container's doors are in place already, so the ordering must see none as a movable row.
  state <- order_net(replace(net, "boxes", length(net$item)))
  ports <- door_ports(net, state$place, plan)
  top <- place_items(net, state$rank, ports)
  wires <- net$wires
  hops <- list(
    link = links$id[wires$link], layer = wires$layer,
    y = top[net$item[wires$from]] + ports$leave, y_end = top[net$item[wires$to]] + ports$arrive
  )
  labels <- ports$labels
  labels$layer <- plan$boxes$layer[labels$box]
  grid <- nest_grid(plan$boxes, hops, labels$layer, links$label_width[labels$link])
  drawn <- list(
    points = hop_points(c(hops, list(first = FALSE, last = FALSE)), grid),
    labels = list(
      link = links$id[labels$link], x = (grid$start + grid$label / 2)[labels$layer],
      y = top[labels$box] + labels$top, height = labels$height
    )
  )
  nest <- merge_nests(c(seat_nests(nests, plan$boxes, grid, top, ports$height), list(drawn)))
  enters <- links$left > length(nests)
  passes <- enters | links$right > length(nests)
  y <- ifelse(enters, hops$y[wires$first], hops$y_end[wires$last])
  nest$doors <- take(table_of(link = links$id, x = 0, y = y), passes)
  c(nest, list(width = max(grid$end), height = max(top + ports$height)))
}

# The graph to lay out: the nests, then a door for the lines that each box has to either side.
# Where a line meets a container, that is a row of it.
door_plan <- function(nests, layer, links, member, middle) {
  n <- length(nests)
  door_y <- function(end) {
    vapply(seq_along(end), function(i) {
      doors <- if (!is.na(end[i])) nests[[end[i]]]$doors
      c(doors$y[doors$link == links$id[i]], NA)[1]
    }, 0)
  }
  links$leave <- door_y(member[links$left])
  links$arrive <- door_y(member[links$right])
  if (is.null(middle)) middle <- seq_along(member)
  links <- take(links, order_by(links$leave, links$arrive, middle[links$left], middle[links$right]))
  left <- member[links$left]
  right <- member[links$right]
  side <- ifelse(is.na(left), -links$right, links$left)
  doors <- unique(side[is.na(left) | is.na(right)])
  layer <- c(layer, ifelse(doors < 0, 0, max(layer) + 1))
  links$label_height[is.na(right) | !is.na(links$arrive)] <- 0
  links$label_id <- label_ids(links)
  links$left <- ifelse(is.na(left), n + match(side, doors), left)
  links$right <- ifelse(is.na(right), n + match(side, doors), right)
  ends <- c(links$left, links$right)
  y <- c(links$leave, links$arrive)
  rows <- order_by(ends, y)
  rows <- rows[!is.na(y[rows])]
  row <- match(seq_along(y), rows, nomatch = 0)
  links$left_row <- row[seq_along(left)]
  links$right_row <- row[-seq_along(left)]
  figure <- function(name) c(vapply(nests, `[[`, 0, name), numeric(length(doors)))
  boxes <- list(
    layer = dense_rank(layer), head = figure("height"), width = figure("width"),
    plain = figure("plain") > 0
  )
  list(boxes = boxes, rows = list(box = ends[rows]), links = links)
}

# Lines spread along a plain box or a door as usual, and meet a container at its own doors.
door_ports <- function(net, place, plan) {
  links <- plan$links
  wires <- net$wires
  ports <- box_ports(net, place, plan$boxes, links)
  fixed <- function(end, y, spread) ifelse(end & !is.na(y[wires$link]), y[wires$link], spread)
  ports$leave <- fixed(wires$first, links$leave, ports$leave)
  ports$arrive <- fixed(wires$last, links$arrive, ports$arrive)
  ports$height[plan$rows$box] <- plan$boxes$head[plan$rows$box]
  direct <- wires$first & wires$last
  is_door <- plan$boxes$width == 0
  left <- links$left[wires$link]
  right <- links$right[wires$link]
  ports <- level_doors(ports, which(direct & is_door[left]), left, "leave", "arrive")
  level_doors(ports, which(direct & is_door[right]), right, "arrive", "leave")
}

# A door right beside its box spaces its lines as the box does, so that they run level.
level_doors <- function(ports, wire, door, own, other) {
  door <- door[wire]
  y <- ports[[other]][wire]
  n <- length(ports$height)
  y <- y + group_max(-y, door, n)[door]
  ports[[own]][wire] <- y + 4
  ports$height[door] <- group_max(y, door, n)[door] + 8
  ports
}

# As in layer_grid(), but a gap that lines only cross level takes almost no room.
nest_grid <- function(boxes, hops, label_layer, label_width) {
  n <- max(boxes$layer)
  width <- group_max(boxes$width, boxes$layer, n)
  label <- group_max(label_width, label_layer, n)
  climb <- abs(hops$y_end - hops$y)
  bend <- 0.16 * group_max(climb, hops$layer, n) + 1.2 * sqrt(group_sum(climb, hops$layer, n))
  bend <- round(clamp(bend, 2 + 22 * (width > 0 & c(width[-1], 0) > 0), 420))
  front <- (seq_len(n) > 1 & width > 0) * spacing$lead + label + 2 * (label > 0)
  behind <- (seq_len(n) < n) * (spacing$lead + bend)
  end <- cumsum(front + width + behind)
  x <- end - behind - width
  list(start = x - front, label = label, x = x, width = width, end = end)
}

# The plain boxes of a layer share one width, and grow as tall as their lines need.
seat_nests <- function(nests, boxes, grid, top, height) {
  plain_width <- group_max(boxes$width * boxes$plain, boxes$layer, max(boxes$layer))
  lapply(seq_along(nests), function(i) {
    nest <- nests[[i]]
    at <- boxes$layer[i]
    if (nest$plain) {
      nest$width <- nest$units$width <- plain_width[at]
      nest$units$height <- height[i]
    }
    nest <- move_nest(nest, grid$x[at] + (grid$width[at] - nest$width) %/% 2, top[i])
    # Containers of nearly one width look untidy until they have just one.
    if (!nest$plain && nest$width > 0.75 * grid$width[at]) {
      nest$units$x[1] <- grid$x[at]
      nest$units$width[1] <- grid$width[at]
    }
    nest
  })
}
