# Whether a graph fits a page, known before the costly passes. The sizes here are upper bounds on
# the tightest layout, and lay_out() keeps to the room that they allow it.

# The graph with its layers, `room` and `parts` (each one's stack and greatest height), or NULL.
fit_graph <- function(graph, ruler, options, force = FALSE) {
  if (!force && is_too_full(graph, options)) {
    return(NULL)
  }
  if (is.null(graph$boxes$sketch_y)) {
    graph <- assign_layers(graph)
    if (!has_cards(graph)) graph <- wrap_fans(graph)
  }
  graph$room <- options$max_side - 2 * spacing$margin
  height <- part_heights(graph) + spacing$part_gap
  if (!force && max(height) > options$max_height) {
    return(NULL)
  }
  for (packing in packings(graph, height)) {
    stack <- packing$stack
    tall <- group_sum(height, stack, max(stack))
    bare <- c(graph, list(width = packing$width, height = 0))
    if (!force && (packing$width > graph$room || max(tall) > options$max_height)) next
    # No caption and legend take 1000 px, so with room to spare they need not be measured.
    roomy <- options$max_height - max(tall) > 3000
    around <- if (roomy) 1000 else measure_frame(bare, ruler, options)$least
    spare <- options$max_height - around + spacing$part_gap - tall
    if (force || min(spare) >= 0) {
      limit <- height - spacing$part_gap + floor(pmax.int(spare, 0) / tabulate(stack))[stack]
      graph$parts <- list(stack = stack, limit = limit, area = packing$width * max(tall))
      return(graph)
    }
  }
  NULL
}

is_too_full <- function(graph, options) {
  covered <- sum(card_heights(graph) * graph$boxes$width) > options$max_side * options$max_height
  covered || has_too_many_lines(graph, options)
}

# Well before a page is covered, its lines cannot be followed.
has_too_many_lines <- function(graph, options) {
  !has_cards(graph) && length(graph$links$from) > options$max_side / 30
}

card_heights <- function(graph) {
  graph$boxes$head + group_sum(graph$rows$height, graph$rows$box, length(graph$boxes$head))
}

# The links between two boxes, from left to right.
spans_of <- function(graph) {
  links <- graph$links
  spans <- c(links[intersect(c(span_fields, "ordered"), names(links))], list(
    left = replace(links$from, links$back, links$to[links$back]),
    right = replace(links$to, links$back, links$from[links$back])
  ))
  take(spans, links$from != links$to)
}

part_heights <- function(graph) {
  boxes <- graph$boxes
  spans <- spans_of(graph)
  n <- length(boxes$head)
  height <- card_heights(graph)
  lane <- 4 + 4 * !duplicated(pairs_of(spans))
  if (!has_cards(graph)) {
    junction <- junctions_of(spans)
    arriving <- junction_size(spans$label_height) * !duplicated(junction)
    height <- pmax.int(height, group_sum(arriving, spans$right, n))
    # A trunk is as long as its longest line.
    longest <- order_by(boxes$layer[spans$left] - boxes$layer[spans$right])
    lane[longest] <- (junction_rules$bare + 4) * !duplicated(trunks_of(spans, junction)[longest])
  }
  tier <- pair_rank(boxes$part, boxes$layer)
  passing <- cumsum(group_sum(c(lane, -lane), c(tier[spans$left] + 1, tier[spans$right]), n + 1))
  total <- group_sum(height + spacing$box_gap, tier, max(tier)) + passing[seq_len(max(tier))]
  group_max(total, boxes$part[first_of(tier)], max(boxes$part))
}

# Ways to put the parts in stacks, the deepest first. Those that fill a slide and waste least lead.
packings <- function(graph, height) {
  boxes <- graph$boxes
  spans <- spans_of(graph)
  depth <- group_max(boxes$layer, boxes$part, length(height))
  sorted <- part_order(graph, depth, height)
  middle <- (cumsum(height[sorted]) - height[sorted] / 2)[order_by(sorted)] / sum(height)
  choices <- lapply(seq_len(min(length(height), 40)), function(stacks) {
    stack <- dense_rank(floor(middle * stacks))
    before <- cumsum(c(0, group_max(depth, stack, max(stack))))
    layer <- boxes$layer + before[stack[boxes$part]]
    n <- max(layer)
    wired <- cumsum(tabulate(layer[spans$left], n) - tabulate(layer[spans$right], n)) > 0
    label <- group_max(spans$label_width, layer[spans$right], n)
    width <- max(spaced_grid(graph, layer, label, wired, 0)$end)
    size <- c(width + 40 * sum(wired), max(group_sum(height, stack, max(stack))))
    list(stack = stack, width = width, cost = max(size[1] / 1.6, size[2], 700) * prod(size)^0.75)
  })
  choices[order_by(vapply(choices, `[[`, 0, "cost"))]
}

# An overview is a table of contents, so its parts stay in order of name. Rows of steps keep theirs.
part_order <- function(graph, depth, height) {
  if (any(graph$boxes$kind == "step") && !is.null(graph[["title"]])) {
    return(seq_along(depth))
  }
  if (is_overview(graph)) order_by(-depth) else order_by(-depth, -height)
}
