# Finds and names subject areas. Every choice rests on a box's surroundings alone, so a change in
# one corner of the lineage leaves the other areas as they are.

area_rules <- list(
  hub = 12, seed = 60, most = 120, least = 6, share = 0.2, groups = 32, databases = 8
)

# A hub feeds, or is fed by, so many boxes that its links say nothing of where they belong.
find_hubs <- function(links, n) {
  pairs <- joined_pairs(links$from, links$to, 1)
  list(
    from = tabulate(pairs$from, n) > area_rules$hub, to = tabulate(pairs$to, n) > area_rules$hub
  )
}

joined_pairs <- function(from, to, weight) {
  pairs <- take(table_of(from = from, to = to, weight = weight), from != to)
  pair <- pair_rank(pairs$from, pairs$to)
  joined <- take(pairs, first_of(pair))
  joined$weight <- group_sum(pairs$weight, pair, length(joined$from))
  joined
}

ties_between <- function(group, ties) {
  from <- group[ties$from]
  to <- group[ties$to]
  joined_pairs(pmin.int(from, to), pmax.int(from, to), ties$weight)
}

# The area whose pages each box is on. Subject areas serve for many databases, or where they cut few
# links among several. Otherwise pages follow the map, and a database's small groups share one.
page_areas <- function(graph) {
  boxes <- graph$boxes
  links <- graph$links
  if (is_overview(graph)) {
    return(rep("Contents", length(boxes$name)))
  }
  area <- subject_areas(boxes, links, graph$hubs)
  groups <- table_groups(boxes)
  cut <- mean(area[links$from] != area[links$to])
  database <- dense_rank(boxes$database)
  made <- !graph$unfed
  # Sources need no pages of their own, and stray databases, whose home is 0, share theirs.
  home <- database * (tabulate(database[made], max(database)) >= area_rules$least)[database]
  counted <- if (mean(home[made] == 0) > area_rules$share) database else home[home > 0]
  many <- length(unique(counted)) > area_rules$databases
  found <- many || (max(database) > 3 && length(unique(area)) > 2 && cut < area_rules$share)
  few_groups <- max(groups$id) > 1 && length(unique(groups$id[made])) <= area_rules$groups
  if (graph$level %in% c("table", "column") && !found && few_groups) {
    area <- shared_by_small(group_areas(boxes, groups, made), groups$id, home, made)
  }
  if (graph$level == "process" && !many && max(database) > 1) {
    area <- ifelse(nzchar(boxes$database), boxes$database, area)
    area <- shared_by_small(area, database, home, made)
  }
  area[groups$own] <- groups$title[groups$own]
  folded <- fold_ascii(area)
  area <- area[match(folded, folded)]
  for (box in which(graph$unfed)) {
    readers <- area[links$to[graph$leaving[[box]]]]
    if (!area[box] %in% readers) area[box] <- readers[mode_of(readers)]
  }
  area
}

# A group's title, with its database where that alone would not tell it from others.
group_areas <- function(boxes, groups, made) {
  title <- groups$title
  titles <- fold_ascii(title[made][!duplicated(groups$id[made])])
  vague <- fold_ascii(title) %in% titles[duplicated(titles)] |
    (is_default_schema(boxes$schema) & length(unique(boxes$database)) > 1)
  whole <- ifelse(is_default_schema(boxes$schema), "", boxes$schema)
  whole <- join_present(list(boxes$database, whole), ".")
  full <- join_present(list(boxes$database, title), ".")
  full <- ifelse(title == paste("Rest of", boxes$schema), paste("Rest of", whole), full)
  full <- ifelse(title == boxes$schema, whole, full)
  ifelse(vague & nzchar(boxes$database) & title != boxes$database, full, title)
}

# The small groups of each `home` share an area.
shared_by_small <- function(area, group, home, made) {
  small <- tabulate(group[made], max(group))[group] < area_rules$least & (made | home > 0)
  for (rest in split(which(small), home[small])) {
    own <- area[rest[made[rest]]]
    if (length(unique(own)) > 1) area[rest] <- paste(own[mode_of(own)], "and more")
  }
  area
}

# Each box's subject area, by name.
subject_areas <- function(boxes, links, hubs) {
  ties <- joined_pairs(links$from, links$to, 1)
  ties$weight <- ifelse(hubs$from[ties$from] | hubs$to[ties$to], 0, 1)
  schema <- pair_rank(pair_rank(dense_rank(boxes$system), dense_rank(boxes$database)),
                      dense_rank(boxes$schema))
  whole <- tabulate(schema)[schema] <= area_rules$seed
  seeds <- dense_rank(ifelse(whole, match(schema, schema), seq_along(schema)))
  group <- settle(seeds, function(group) merge_groups(group, take(ties, ties$weight > 0)))
  name <- group_names(boxes, group, tabulate(c(ties$from, ties$to), length(group)))[group]
  if (all(name == name[1])) database_areas(boxes, name) else name
}

# One area for all would say nothing of what its pages hold, so each sizeable database gets one.
database_areas <- function(boxes, name) {
  database <- dense_rank(boxes$database)
  sizeable <- nzchar(boxes$database) & tabulate(database)[database] >= area_rules$least
  ifelse(sizeable, boxes$database, name)
}

# A group joins its closest neighbour, if a fair share of its ties lead there.
merge_groups <- function(group, ties) {
  n <- max(group)
  size <- tabulate(group, n)
  from <- group[ties$from]
  to <- group[ties$to]
  touching <- tabulate(c(from, to[from != to]), n)
  wishes <- joined_pairs(c(from, to), c(to, from), 1)
  wishes$share <- wishes$weight / touching[wishes$from]
  fair <- wishes$share >= area_rules$share | size[wishes$from] < area_rules$least
  wishes <- take(wishes, fair & size[wishes$from] + size[wishes$to] <= area_rules$most)
  wishes <- take(wishes, order_by(-wishes$share, size[wishes$to]))
  wishes <- take(wishes, !duplicated(wishes$from))
  dense_rank(join_wishes(wishes, size, area_rules$most)[group])
}

# Grants wishes in turn, while the joined group stays within `most`. Returns each one's leader.
join_wishes <- function(wishes, size, most) {
  leader <- seq_along(size)
  for (i in seq_along(wishes$from)) {
    ends <- c(wishes$from[i], wishes$to[i])
    while (any(leader[ends] != ends)) ends <- leader[ends]
    if (ends[1] != ends[2] && sum(size[ends]) <= most) {
      leader[max(ends)] <- min(ends)
      size[min(ends)] <- sum(size[ends])
    }
  }
  settle(leader, function(leader) leader[leader])
}

# A group is named after the schema, database or leading word that marks it out best, else after
# its busiest box. Small groups share the name of the place that they are in, and so an area.
group_names <- function(boxes, group, degree) {
  word <- c(boxes$schema, boxes$database, sub("[ _].*", "", boxes$database, perl = TRUE))
  words <- table_of(word = word, id = match(word, word), box = seq_along(group))
  telling <- nzchar(word) & !is_default_schema(word)
  words <- take(words, telling & !duplicated(pair_rank(words$box, words$id)))
  words$group <- group[words$box]
  use <- pair_rank(words$group, words$id)
  here <- tabulate(use)[use]
  everywhere <- tabulate(words$id)[words$id]
  small <- tabulate(group) < area_rules$least
  apt <- ifelse(small[words$group], everywhere >= area_rules$least, 2 * here > everywhere)
  score <- here^2 / everywhere
  best <- take(take(words, apt), order_by(-score[apt]))
  busiest <- order_by(-degree)
  busiest <- busiest[first_of(group[busiest])]
  fallback <- ifelse(small, boxes$system[busiest], boxes$title[busiest])
  name <- best$word[match(seq_along(small), best$group)]
  ifelse(is.na(name), fallback, name)
}

# Which of the boxes go to the first of two pages of like load, with few flows between them.
bisect <- function(load, ties) {
  n <- length(load)
  at <- order_by(kindred_order(n, ties))
  low <- pmin.int(at[ties$from], at[ties$to])
  high <- pmax.int(at[ties$from], at[ties$to])
  cut <- cumsum(group_sum(c(ties$weight, -ties$weight), c(low, high), n))[-n]
  share <- (cumsum(load[order_by(at)]) / sum(load))[-n]
  lean <- abs(share - 0.5)
  first <- at <= order_by(pmax.int(lean, 0.2), (cut + 1) / (share * (1 - share)))[1]
  refine_halves(first, load, ties)
}

# Moves boxes to the side that they have more flows with, while neither side grows too light.
refine_halves <- function(first, load, ties) {
  ends <- c(ties$from, ties$to)
  for (step in seq_len(min(length(first), 30))) {
    pull <- ties$weight * (2 * (first[ties$from] != first[ties$to]) - 1)
    left <- c(sum(load[!first]), sum(load[first]))[1 + first] - load
    gain <- group_sum(c(pull, pull), ends, length(first)) * (left > 0.3 * sum(load))
    if (max(gain) <= 0) break
    first[which.max(gain)] <- !first[which.max(gain)]
  }
  first
}

# An order in which closely tied boxes are neighbours: pairs, then pairs of pairs, and so on.
kindred_order <- function(n, ties) {
  group <- seq_len(n)
  keys <- list(group)
  repeat {
    between <- ties_between(group, ties)
    if (length(between$from) == 0) {
      return(do.call(order_by, keys))
    }
    size <- tabulate(group)
    closeness <- between$weight / (size[between$from] * size[between$to])
    wishes <- take(between, order_by(-closeness))
    wishes <- take(wishes, seq_len(ceiling(length(closeness) / 2)))
    group <- dense_rank(join_wishes(wishes, rep(1, length(size)), 2)[group])
    keys <- c(list(group), keys)
  }
}
