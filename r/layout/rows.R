# Sifts the rows of each card and the lanes of each ribbon, while the items keep their order.

sift_all_rows <- function(state, net) {
  for (rightwards in c(FALSE, TRUE, FALSE, TRUE)) {
    bias <- if (rightwards) c(1 + 1 / 64, 1) else c(1, 1 + 1 / 64)
    for (tier in if (rightwards) net$tiers else rev(net$tiers)) {
      held <- !(net$sources_follow && tier$layer == 2 && !rightwards)
      state$place <- sift_rows(state$place, net, tier, bias * c(held, 1), rightwards)
    }
  }
  with_crossings(state, net)
}

# The work grows with the cube of a card's rows, so the tallest cards are left as they are.
sift_rows <- function(place, net, tier, bias, upwards) {
  free <- tier$slots > net$boxes
  groups <- split(tier$slots[free], tier$owner[free])
  for (slots in groups[lengths(groups) %in% 2:150]) {
    change <- bias[1] * row_changes(place, tier$left, slots) +
      bias[2] * row_changes(place, tier$right, slots)
    now <- order_by(place[slots])
    place[slots[sift(now, change, upwards)]] <- place[slots[now]]
  }
  place
}

# Entry [u, v] is how many more wires cross on this side with slot u above slot v than below it.
row_changes <- function(place, side, slots) {
  own <- match(rep(side$slots, side$slot_degree), slots)
  other <- place[side$other[!is.na(own)]]
  wires <- outer(own[!is.na(own)], seq_along(slots), `==`)
  crossprod(wires, sign(outer(other, other, `-`)) %*% wires)
}
