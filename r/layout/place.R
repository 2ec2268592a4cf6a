# Vertical positions within one part: as straight as the order of each layer allows.

place_items <- function(net, rank, ports, room = Inf) {
  stacks <- lapply(net$tiers, tier_stack, net, rank, ports)
  tallest <- max(vapply(stacks, `[[`, 0, "height"))
  limit <- max(tallest, min(tallest * 1.08 + 80, tallest + 160, room))
  top <- numeric(length(net$layer))
  for (stack in stacks) {
    top[stack$items] <- stack$packed + (limit - stack$height) / 2
  }
  if (length(stacks) > 1) {
    # Pulls that weaken with distance end in many straight wires, not many nearly straight ones.
    for (reach in c(1000, 1000, 200, 40, 8, 1, 0.1, 0.01)) {
      before <- top
      for (stack in stacks) {
        top[stack$items] <- pull_stack(top, stack, reach, limit)
      }
      if (reach < 50 && max(abs(top - before)) < 0.01) break
      stacks <- rev(stacks)
    }
  }
  round(top - min(top) + 0.001)
}

# A layer's items from the top down, packed tight, with the wires that pull on each.
tier_stack <- function(tier, net, rank, ports) {
  items <- tier$items[inverse_of(rank[tier$items])]
  is_box <- items <= net$boxes
  gap <- c(c(4, spacing$lane_gap, spacing$box_gap)[1 + is_box[-1] + is_box[-length(items)]], 0)
  thin <- ports$height[items] <= spacing$chip
  gap[c(thin[-1] & thin[-length(items)], FALSE) & gap > spacing$lane_gap] <- 8
  size <- ports$height[items] + gap
  owner <- rank[tier$items[c(tier$left$owner, tier$right$owner)]]
  drop <- ports$leave - ports$arrive
  other <- net$item[c(tier$left$other, tier$right$other)]
  pulls <- list(
    own = items[owner], other = other, shift = c(drop[tier$left$wire], -drop[tier$right$wire]),
    # A slight lean to the left settles an item that two wires pull equally.
    strength = (1 + (other > net$boxes & !is_box[owner])) *
      rep(c(1.5, 1), c(length(tier$left$wire), length(tier$right$wire)))
  )
  c(take(pulls, order_by(owner)), list(
    items = items, packed = cumsum(size) - size, height = sum(size),
    ends = cumsum(tabulate(owner, length(items)))
  ))
}

pull_stack <- function(top, stack, reach, limit) {
  wish <- top[stack$other] + stack$shift
  off <- abs(wish - top[stack$own])
  weight <- stack$strength / (off + reach)
  # In the last rounds the nearest wire wins, or a near tie would leave them all a little bent.
  if (reach <= 1) weight <- weight / (pmin.int(off, 50) + 1)
  total <- run_sums(weight, stack$ends)
  slack <- isotonic(run_sums(weight * wish, stack$ends) / total - stack$packed, total)
  stack$packed + clamp(slack, 0, limit - stack$height)
}

# The rising sequence nearest to `value`, by pooling neighbours that are out of order.
isotonic <- function(value, weight) {
  if (!is.unsorted(value)) {
    return(value)
  }
  size <- rep(1L, length(value))
  pools <- 0L
  for (i in seq_along(value)) {
    pools <- pools + 1L
    value[pools] <- value[i]
    weight[pools] <- weight[i]
    size[pools] <- 1L
    while (pools > 1L && value[pools - 1L] > value[pools]) {
      pools <- pools - 1L
      both <- pools + 0:1
      value[pools] <- sum(value[both] * weight[both]) / sum(weight[both])
      weight[pools] <- sum(weight[both])
      size[pools] <- sum(size[both])
    }
  }
  rep(value[seq_len(pools)], size[seq_len(pools)])
}
