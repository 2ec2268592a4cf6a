# Gives each box its connected part and its layer, and finds the links that must run backwards.

assign_layers <- function(graph) {
  n <- length(graph$boxes$name)
  links <- graph$links
  pair <- pair_rank(links$from, links$to)
  pairs <- take(links[c("from", "to")], first_of(pair))
  # The stated order runs forwards, whatever the tables say.
  firmness <- ifelse(links$direct, 4, 1) + 1000 * is_ordered(links)
  weight <- group_sum(links$count * firmness, pair, length(pairs$from))
  back <- feedback_pairs(pairs, weight, n)
  left <- replace(pairs$from, back, pairs$to[back])
  right <- replace(pairs$to, back, pairs$from[back])
  apart <- left != right
  part <- components_of(pairs, n, "weak")
  part <- match(part, unique(part))
  layer <- pair_rank(part, shortest_layers(left[apart], right[apart], n))
  graph$boxes$part <- part
  graph$boxes$layer <- layer + group_max(-layer, part, max(part))[part] + 1
  graph$links$back <- back[pair]
  graph
}

# Boxes that reach each other share a number. In `mode` "weak", a line leads both ways. Loading
# igraph takes as long as drawing several pages, so a page's few boxes are done by squaring.
components_of <- function(pairs, n, mode) {
  if (n > 100) {
    graph <- igraph::make_graph(as.numeric(rbind(pairs$from, pairs$to)), n = n, directed = TRUE)
    return(igraph::components(graph, mode = mode)$membership)
  }
  step <- diag(n) > 0
  step[cbind(pairs$from, pairs$to)] <- TRUE
  if (mode == "weak") step <- step | t(step)
  reach <- settle(step, function(reach) reach %*% reach > 0)
  max.col(reach & t(reach), "first")
}

# In each ring of cycles, the box that takes least and gives most goes first, and its inputs from
# the ring run backwards. igraph 1.2 has no feedback_arc_set().
feedback_pairs <- function(pairs, weight, n) {
  back <- logical(length(weight))
  open <- which(pairs$from != pairs$to)
  repeat {
    ring <- components_of(take(pairs, open), n, "strong")
    open <- open[ring[pairs$from[open]] == ring[pairs$to[open]]]
    if (length(open) == 0) {
      return(back)
    }
    through <- function(end) group_sum(weight[open], end[open], n)
    best <- order_by(through(pairs$to) / through(pairs$from))
    turned <- pairs$to[open] %in% best[!duplicated(ring[best])]
    back[open[turned]] <- TRUE
    open <- open[!turned]
  }
}

# Each box starts as far left as it can, then moves right where that makes lines no longer in all.
shortest_layers <- function(left, right, n) {
  earliest <- settle(rep(1, n), function(layer) group_max(layer[left] + 1, right, n, 1))
  outputs <- tabulate(left, n)
  pulled <- outputs > 0 & outputs >= tabulate(right, n)
  settle(earliest, function(layer) ifelse(pulled, -group_max(1 - layer[right], left, n), layer))
}

settle <- function(value, step) {
  repeat {
    following <- step(value)
    if (all(following == value)) {
      return(value)
    }
    value <- following
  }
}
