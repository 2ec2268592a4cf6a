# Anneals a sketch of one part, in which boxes are points and lines are straight. A box can change
# its layer and its height in one step, which no reordering of fixed layers can do.
#
# A sketch has each box's `x` (its layer) and `y`. Both are whole numbers, so tests of crossing are
# exact on any machine.

sketch_tries <- 12

# In crossings of two average lines. `stretch` is what a line pays for each layer that it spans.
sketch_rules <- list(heat = 1.6, cooling = 0.15, stretch = 0.08)

# `lines` has one `left`, `right` and `weight` for each pair of boxes. Gives each round's sketch.
anneal_sketch <- function(sketch, lines, rounds) {
  n <- length(sketch$x)
  outputs <- tabulate(lines$left, n)
  # A source that only feeds one box stays just in front of it, or each would hold the other back.
  lines$towed <- tabulate(lines$right, n)[lines$left] == 0 & outputs[lines$left] == 1 &
    outputs[lines$right] > 0
  towed <- lines$left[lines$towed]
  movers <- lapply(setdiff(seq_len(n), towed), sketch_mover, lines, max(sketch$x))
  unit <- mean(lines$weight)
  # Lehmer's generator, as R's own differs between versions and belongs to the caller.
  dice <- (seq_len(3 * sketch_tries * n) + 1000)^3 %% 2147483647
  history <- vector("list", rounds)
  for (round in seq_len(rounds)) {
    heat <- unit^2 * sketch_rules$heat * sketch_rules$cooling^(round / rounds)
    dice <- (dice * 48271) %% 2147483647
    throws <- matrix(dice / 2147483647, ncol = n)
    sketch$y <- 1000 * order_by(order_by(sketch$y)) + dice[seq_len(n)] %% 300
    sketch$x[towed] <- sketch$x[lines$right[lines$towed]] - 1
    sketch$y[towed] <- sketch$y[lines$right[lines$towed]]
    for (i in seq_along(movers)) {
      sketch <- move_box(sketch, movers[[i]], throws[, i], heat, sketch_rules$stretch * unit)
    }
    history[[round]] <- sketch
  }
  history
}

# What a box's moves need to know, worked out once. Its own lines are repeated for each try.
sketch_mover <- function(box, lines, depth) {
  own <- lines$left == box | lines$right == box
  mine <- take(lines, own)
  end <- mine$left + mine$right - box
  list(
    box = box, towed = end[mine$towed], inputs = end[mine$right == box & !mine$towed],
    outputs = end[mine$left == box], first = 1 + any(mine$towed), last = depth,
    lines = lines, other_weight = lines$weight * !own, weight = mine$weight,
    try = rep(seq_len(sketch_tries), length(end)), end = rep(end, each = sketch_tries),
    tows = rep(mine$towed, each = sketch_tries)
  )
}

# Tries the box where it is, nearby and anywhere. The more heat, the less surely the best try wins.
move_box <- function(sketch, mover, throws, heat, stretch) {
  x <- sketch$x
  y <- sketch$y
  tries <- seq_len(sketch_tries)
  first <- max(x[mover$inputs] + 1, mover$first)
  last <- min(x[mover$outputs] - 1, mover$last)
  at_x <- first + floor(throws[tries] * (last - first + 1))
  at_y <- floor(throws[tries + sketch_tries] * 1000 * c(length(y) + 2, 10)) +
    c(0, y[mover$box] - 5000)
  at_x[1] <- x[mover$box]
  at_y[1] <- y[mover$box]
  near_x <- at_x[mover$try]
  near_y <- at_y[mover$try]
  far_x <- replace(x[mover$end], mover$tows, at_x - 1)
  far_y <- replace(y[mover$end], mover$tows, at_y)
  left <- mover$lines$left
  right <- mover$lines$right
  crossed <- segments_cross(near_x, near_y, far_x, far_y, x[left], y[left], x[right], y[right])
  cost <- crossed %*% mover$other_weight + stretch * abs(far_x - near_x)
  dim(cost) <- c(sketch_tries, length(mover$weight))
  best <- which.min(cost %*% mover$weight + heat * log(-log(throws[tries + 2 * sketch_tries])))
  sketch$x[mover$towed] <- at_x[best] - 1
  sketch$x[mover$box] <- at_x[best]
  sketch$y[c(mover$box, mover$towed)] <- at_y[best]
  sketch
}

# Entry [i, j] says whether the segment from a[i] to b[i] crosses that from c[j] to d[j].
segments_cross <- function(ax, ay, bx, by, cx, cy, dx, dy) {
  ab <- cbind(ay - by, bx - ax, ax * by - ay * bx)
  cd <- rbind(cy - dy, dx - cx, cx * dy - cy * dx)
  (ab %*% rbind(cx, cy, 1)) * (ab %*% rbind(dx, dy, 1)) < 0 &
    (cbind(ax, ay, 1) %*% cd) * (cbind(bx, by, 1) %*% cd) < 0
}
