# Gives each box its connected part and its layer, and finds the links that must run backwards.

assign_layers <- function(graph) {
  n <- length(graph$boxes$name)
  links <- graph$links
  pair <- pair_rank(links$from, links$to)
  pairs <- take(links[c("from", "to")], first_of(pair))
  # The stated order runs forwards, whatever the tables say.
  firmness <- ifelse(links$direct, 4, 1) + 1000 * is_ordered(links)
  weight <- group_sum(links$count * firmness, pair, length(pairs$from))
  whole <- as_igraph(pairs, n)
  back <- feedback_pairs(pairs, weight, n, whole)
  left <- replace(pairs$from, back, pairs$to[back])
  right <- replace(pairs$to, back, pairs$from[back])
  apart <- left != right
  part <- igraph::components(whole, mode = "weak")$membership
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

# In each ring of cycles, the box that takes least and gives most goes first, and its inputs from
# the ring run backwards. igraph 1.2 has no feedback_arc_set().
feedback_pairs <- function(pairs, weight, n, graph = as_igraph(pairs, n)) {
  back <- logical(length(weight))
  open <- which(pairs$from != pairs$to)
  repeat {
    ring <- igraph::components(graph, mode = "strong")$membership
    open <- open[ring[pairs$from[open]] == ring[pairs$to[open]]]
    if (length(open) == 0) {
      return(back)
    }
    through <- function(end) group_sum(weight[open], end[open], n)
    best <- order_by(through(pairs$to) / through(pairs$from))
    turned <- pairs$to[open] %in% best[!duplicated(ring[best])]
    back[open[turned]] <- TRUE
    open <- open[!turned]
    graph <- as_igraph(take(pairs, open), n)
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
