# Orders the items of each layer, and the rows of each card, so that few wires cross.
#
# A state has each item's `rank` in its layer, and each slot's `place`, counted through all layers.

order_net <- function(net, most_starts = 8) {
  best <- if (is.null(net$sketch_y)) list(crossings = Inf) else sketched_order(net)
  for (start in seq_len(min(start_count(net), most_starts))) {
    state <- improve_order(net, starting_order(net, start))
    if (state$crossings < best$crossings) {
      best <- state
    }
    if (best$crossings == 0) break
  }
  best
}

# Small nets need few starts, and large ones cannot afford many.
start_count <- function(net) {
  items <- length(net$layer)
  clamp(min(items %/% 4, 1000 %/% (items + length(net$item) %/% 4)), 1, 8)
}

# The first start is in order of name; the others are shuffled without touching R's generator.
starting_order <- function(net, start) {
  item <- seq_along(net$layer)
  key <- if (start == 1) item else (item * (item + 7 * start) * 7919 * start) %% 1009
  order_of(net, key)
}

order_of <- function(net, key) {
  rank <- stack_offsets(rep(1L, length(key)), net$layer, order_by(net$layer, key)) + 1
  state <- list(rank = rank, place = inverse_of(order_by(net$layer[net$item], rank[net$item])))
  with_crossings(state, net)
}

# Barycentre sweeps would undo the sketch, so this only sifts.
sketched_order <- function(net) {
  polish_order(net, sift_all_rows(order_of(net, net$sketch_y), net))
}

improve_order <- function(net, state) {
  best <- state
  for (round in 1:6) {
    if (best$crossings == 0) break
    state <- with_crossings(barycentre_sweep(state, net, round %% 2 == 1), net)
    if (state$crossings < best$crossings) {
      best <- state
    }
  }
  polish_order(net, best)
}

polish_order <- function(net, best) {
  state <- best
  idle <- 0
  for (round in 1:12) {
    if (best$crossings == 0 || idle == 3) break
    swept <- sifting_sweep(state, net, round %% 2 == 1)
    if (any(swept$place != state$place)) state <- with_crossings(swept, net)
    idle <- idle + 1
    if (state$crossings < best$crossings) {
      best <- state
      idle <- 0
    }
  }
  best
}

# An item's slots move with it.
reorder_tier <- function(state, tier, before, sorted) {
  moved <- numeric(length(sorted))
  moved[sorted] <- cumsum(tier$sizes[sorted])
  moved[before] <- moved[before] - cumsum(tier$sizes[before])
  state$rank[tier$items[sorted]] <- seq_along(sorted)
  state$place[tier$slots] <- state$place[tier$slots] + moved[tier$owner]
  state
}

# Items and rows with no wire on the side in view keep their places.
barycentre_sweep <- function(state, net, rightwards) {
  for (tier in if (rightwards) net$tiers[-1] else rev(net$tiers)[-1]) {
    side <- if (rightwards) tier$left else tier$right
    if (length(tier$slots) > length(tier$items)) {
      state$place <- sort_rows(state$place, net, side)
    }
    centre <- run_sums(state$place[side$other], side$item_ends) / side$degree
    sorted <- before <- inverse_of(state$rank[tier$items])
    wired <- side$degree[sorted] > 0
    sorted[wired] <- sorted[wired][order_by(centre[sorted[wired]])]
    state <- reorder_tier(state, tier, before, sorted)
  }
  state
}

sort_rows <- function(place, net, side) {
  centre <- run_sums(place[side$other], side$slot_ends) / side$slot_degree
  free <- side$slots > net$boxes
  slots <- side$slots[free]
  item <- net$item[slots]
  now <- place[slots]
  place[slots[order_by(item, centre[free], now)]] <- now[order_by(item, now)]
  place
}

# Ties go to the side already swept, which lets a whole chain of items change places.
sifting_sweep <- function(state, net, rightwards) {
  bias <- if (rightwards) c(1 + 1 / 64, 1) else c(1, 1 + 1 / 64)
  # Where each source feeds one item, the sources can follow any order, so they go last.
  follows <- net$sources_follow
  layers <- seq_along(net$tiers)
  sweep <- if (rightwards) c(layers[layers > follows], seq_len(follows)) else rev(layers)
  for (tier in net$tiers[sweep]) {
    if (length(tier$items) > 1) {
      held <- !(follows && tier$layer == 2)
      cost <- held * bias[1] * pair_costs(state$place, tier$left) +
        bias[2] * pair_costs(state$place, tier$right)
      before <- inverse_of(state$rank[tier$items])
      state <- reorder_tier(state, tier, before, sift(before, cost - t(cost), rightwards))
    }
  }
  state
}

# Entry [u, v] is the number of crossings between the wires of u and v when u is above v.
pair_costs <- function(place, side) {
  if (length(side$other) == 0) {
    return(0)
  }
  items <- length(side$degree)
  cell <- place[side$other] - side$start + (side$owner - 1) * side$size
  wires <- tabulate(cell, side$size * items)
  higher <- cumsum(wires) - wires - rep(side$item_ends - side$degree, each = side$size)
  dim(wires) <- dim(higher) <- c(side$size, items)
  crossprod(wires, higher)
}

# Moves each item in turn to its best place. `change[v, u]` is the cost of u passing below v.
sift <- function(sorted, change, upwards) {
  n <- length(sorted)
  for (item in sorted) {
    others <- sorted[sorted != item]
    cost <- cumsum(c(0, change[others, item]))
    above <- if (upwards) which.min(cost) - 1L else n - which.min(cost[n:1])
    sorted <- c(others[seq_len(above)], item, others[above + seq_len(n - 1L - above)])
  }
  sorted
}

with_crossings <- function(state, net) {
  to <- state$place[net$wires$to]
  state$crossings <- count_inversions(to[order_by(state$place[net$wires$from], to)])
  state
}

# An inverted pair agrees in its high bits, and then has a 1 before a 0. One sort serves all bits.
count_inversions <- function(x) {
  if (!is.unsorted(x)) {
    return(0)
  }
  # Many wires cross none, as those of a table that is copied column by column.
  x <- x[x < cummax(x) | x > rev(cummin(rev(x)))]
  x <- as.integer(x - min(x))
  bit <- rep(0:floor(log2(max(x))), each = length(x))
  high <- bitwShiftR(x, bit)
  group <- bit * max(x) + high %/% 2L
  sorted <- order_by(group)
  odd <- high[sorted] %% 2L
  before <- cumsum(odd) - odd
  starts <- group[sorted] != c(-1L, group[sorted])[seq_along(sorted)]
  sum(as.numeric(before - cummax(before * starts))[odd == 0L])
}
