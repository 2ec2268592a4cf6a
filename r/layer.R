# Gives each box its connected part and its layer, and finds the links that must run backwards.

assign_layers <- function(graph) {
  n <- length(graph$boxes$name)
  links <- graph$links
  pair <- pair_rank(links$from, links$to)
  pairs <- take(links[c("from", "to")], first_of(pair))
  weight <- group_sum(links$count * ifelse(links$direct, 4, 1), pair, length(pairs$from))
  network <- as_igraph(pairs, n)
  back <- feedback_pairs(network, pairs, weight, n)
  left <- ifelse(back, pairs$to, pairs$from)
  right <- ifelse(back, pairs$from, pairs$to)
  apart <- left != right
  part <- igraph::components(network, mode = "weak")$membership
  part <- match(part, unique(part))
  layer <- pair_rank(part, shortest_layers(left[apart], right[apart], n))
  graph$boxes$part <- part
  graph$boxes$layer <- layer + group_max(-layer, part, max(part))[part] + 1
  graph$links$back <- back[pair]
  graph
}

as_igraph <- function(pairs, n) {
  igraph::make_graph(as.numeric(rbind(pairs$from, pairs$to)), n = n, directed = TRUE)
}

# Only pairs that lie on a cycle are candidates, and light ones are turned before heavy ones.
feedback_pairs <- function(network, pairs, weight, n) {
  ring <- igraph::components(network, mode = "strong")$membership
  cyclic <- which(ring[pairs$from] == ring[pairs$to] & pairs$from != pairs$to)
  back <- logical(length(weight))
  if (length(cyclic) > 0) {
    rings <- as_igraph(take(pairs, cyclic), n)
    arcs <- igraph::feedback_arc_set(rings, weights = weight[cyclic], algo = "approx_eades")
    back[cyclic[as.integer(arcs)]] <- TRUE
  }
  back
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
