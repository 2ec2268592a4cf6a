# Folds groups of tables until a map has few enough boxes.

# With far too many groups, a box is a database, or a family of them, but for one that has most of
# the tables. Then the smallest containers close, and last the smallest boxes are lumped.
fold_groups <- function(groups, pairs, most) {
  holder <- holders_of(groups)
  if (max(groups$id) > 2 * most && max(holder) > 2) {
    is_main <- tabulate(holder)[holder] > length(holder) / 2
    groups <- retitled(groups, !groups$own & !is_main, database_titles(groups), groups$system)
  }
  holder <- holders_of(groups)
  members <- tabulate(holder[first_of(groups$id)])
  sorted <- order_by(-tabulate(holder))
  open <- sorted[cumsum(members[sorted] - 1) + length(sorted) <= most | seq_along(sorted) == 1]
  if (max(groups$id) > most && length(sorted) > 2) {
    is_rest <- groups$system %in% groups$system[holder %in% open]
    system <- ifelse(is_rest, paste("Rest of", groups$system), groups$system)
    name <- ifelse(nzchar(groups$database), groups$database, system)
    groups <- retitled(groups, !holder %in% open & !groups$own, name, character(length(name)))
  }
  lump_groups(groups, pairs, most)
}

holders_of <- function(groups) {
  pair_rank(dense_rank(groups$system), dense_rank(groups$database))
}

retitled <- function(groups, which, title, system) {
  groups$title[which] <- title[which]
  groups$system[which] <- system[which]
  groups$database[which] <- ""
  groups$id <- pair_rank(holders_of(groups), dense_rank(groups$title))
  groups
}

database_titles <- function(groups) {
  names <- unique(groups$database)
  family <- name_families(names)[match(groups$database, names)]
  ifelse(nzchar(family), family, ifelse(nzchar(groups$database), groups$database, groups$system))
}

# Sources are lumped with sources, and targets with targets, as a lump of both would close a cycle
# that is not there. They mix only if the extra boxes would cost the map much of its detail.
lump_groups <- function(groups, pairs, most) {
  id <- groups$id
  first <- first_of(id)
  between <- joined_pairs(id[pairs$from], id[pairs$to], 1)
  role <- ifelse(!id %in% between$to, "sources", ifelse(id %in% between$from, "groups", "targets"))
  rank <- order_by(order_by(!groups$own[first], -tabulate(id)))
  lump <- pair_rank(holders_of(groups), dense_rank(role))
  shown <- function(lump) mean(rank[id] <= most_kept(rank, lump[first], most))
  if (max(lump) > most || shown(holders_of(groups)) - shown(lump) > map_rules$detail) {
    role[] <- "groups"
    lump <- holders_of(groups)
  }
  lumped <- rank > most_kept(rank, lump[first], most)
  size <- tabulate(lump[first][lumped], max(lump))[lump]
  joins <- lumped[id] & size > 1
  groups$title[joins] <- paste(size[joins], "smaller", role[joins])
  groups$id <- dense_rank(ifelse(joins, max(id) + lump, id))
  groups
}

# How many groups can stay, in order of `rank`, beside the lumps of the rest.
most_kept <- function(rank, lump, most) {
  kept <- 0:min(length(rank), most)
  max(0, kept[vapply(kept, function(n) n + length(unique(lump[rank > n])) <= most, NA)])
}
