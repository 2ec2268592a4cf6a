# One connected part as a net in which every wire joins neighbouring layers.
#
# An item takes up room in a layer: a box, or a ribbon that carries a bundle of links past it:
# those of one pair of cards, or one trunk.
# A slot is where wires meet an item: a box's head, a row, or a ribbon's lane.
# Boxes come first among the items; heads, then rows, come first among the slots.

build_net <- function(boxes, rows, links, bundle = pairs_of(links), trunks = FALSE) {
  n <- length(boxes$layer)
  span <- boxes$layer[links$right] - boxes$layer[links$left]
  link <- rep(seq_along(span), span)
  step <- sequence(span)
  layer <- boxes$layer[links$left[link]] + step - 1
  first <- step == 1
  last <- step == span[link]
  ribbon <- pair_rank(bundle[link[!last]], layer[!last])
  end_slot <- function(box, row) ifelse(row > 0, n + row, box)
  # The links of a trunk are drawn as one line, so they share one lane.
  lane <- if (trunks) ribbon else seq_along(ribbon)
  to <- replace(link, !last, n + length(rows$box) + lane)
  to[last] <- end_slot(links$right, links$right_row)
  from <- c(0, to)[seq_along(to)]
  from[first] <- end_slot(links$left, links$left_row)
  net <- list(
    boxes = n, layer = c(boxes$layer, layer[!last][first_of(ribbon)] + 1),
    item = c(seq_len(n), rows$box, n + ribbon[first_of(lane)]),
    wires = list(link = link, layer = layer, from = from, to = to, first = first, last = last)
  )
  net$tiers <- net_tiers(net)
  fed <- which(layer == 1)[!duplicated(pair_rank(net$item[from], net$item[to])[layer == 1])]
  net$sources_follow <- !anyDuplicated(net$item[from[fed]])
  net
}

pairs_of <- function(links) {
  pair_rank(links$left, 2 * links$right + links$back)
}

# What the sweeps need to know of each layer, worked out once.
net_tiers <- function(net) {
  depth <- max(net$layer)
  items <- members_of(net$layer, depth)
  slots <- members_of(net$layer[net$item], depth)
  gaps <- members_of(net$wires$layer + 1, depth + 1)
  start <- cumsum(c(0, lengths(slots), 0))
  lapply(seq_len(depth), function(at) {
    side <- function(wire, own, other, beside) {
      side <- tier_side(net, items[[at]], wire, net$wires[[own]][wire], net$wires[[other]][wire])
      c(side, list(start = start[beside], size = start[beside + 1] - start[beside]))
    }
    owner <- match(net$item[slots[[at]]], items[[at]])
    list(
      layer = at, items = items[[at]], slots = slots[[at]], owner = owner, sizes = tabulate(owner),
      left = side(gaps[[at]], "to", "from", max(at - 1, 1)),
      right = side(gaps[[at + 1]], "from", "to", at + 1)
    )
  })
}

# The wires on one side of a layer, sorted so that each item's and each slot's form a run.
tier_side <- function(net, items, wire, own, other) {
  sorted <- order_by(net$item[own], own)
  own <- own[sorted]
  owner <- match(net$item[own], items)
  degree <- tabulate(owner, length(items))
  slot_ends <- which(!duplicated(own, fromLast = TRUE))
  list(
    wire = wire[sorted], other = other[sorted], owner = owner,
    degree = degree, item_ends = cumsum(degree), slots = own[slot_ends], slot_ends = slot_ends,
    slot_degree = slot_ends - c(0, slot_ends[-length(slot_ends)])
  )
}
