# Folds groups of tables until a map has few enough boxes.

# With far too many groups, a box is a database, or a family of them. Then the smallest containers
# close, and last the smallest boxes are lumped.
fold_groups <- function(groups, most) {
  if (max(groups$id) > 2 * most && max(holders_of(groups)) > 2) {
    groups <- retitled(groups, !groups$own, database_titles(groups), groups$system)
  }
  holder <- holders_of(groups)
  members <- tabulate(holder[first_of(groups$id)])
  sorted <- order_by(-tabulate(holder))
  open <- sorted[cumsum(members[sorted] - 1) + length(sorted) <= most | seq_along(sorted) == 1]
  if (max(groups$id) > most && length(sorted) > 2) {
    name <- ifelse(nzchar(groups$database), groups$database, groups$system)
    groups <- retitled(groups, !holder %in% open & !groups$own, name, character(length(name)))
  }
  lump_groups(groups, holders_of(groups), most)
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

lump_groups <- function(groups, holder, most) {
  id <- groups$id
  first <- first_of(id)
  sorted <- order_by(!groups$own[first], -tabulate(id))
  for (kept in rev(seq_len(min(max(id), most) + 1) - 1)) {
    lumped <- !seq_along(first) %in% sorted[seq_len(kept)]
    if (kept + length(unique(holder[first][lumped])) <= most) break
  }
  size <- tabulate(holder[first][lumped], max(holder))[holder]
  lump <- lumped[id] & size > 1
  groups$title[lump] <- paste(size[lump], "smaller groups")
  groups$id <- dense_rank(ifelse(lump, max(id) + holder, id))
  groups
}
