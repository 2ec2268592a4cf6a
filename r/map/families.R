# Sorts tables into the groups that people know them by: their own groups, else schemas, and within
# a schema that holds much of its database, families of names such as stg_* or *_DATAMART.

family_rules <- list(schema = 20, share = 0.4, least = 4, rarest = 0.04, most = 5)

# For each box: the `title` of its group, and the `system` and `database` that hold that. A group of
# the user's own may be anywhere, and has those only if all its tables agree. Families must
# `cover` that share of their schema.
table_groups <- function(boxes, cover = 0) {
  database <- pair_rank(dense_rank(boxes$system), dense_rank(boxes$database))
  schema <- pair_rank(database, dense_rank(boxes$schema))
  title <- ifelse(nzchar(boxes$schema), boxes$schema, boxes$database)
  free <- !nzchar(boxes$group)
  size <- tabulate(schema[free], max(schema))[schema]
  share <- size / tabulate(database)[database]
  large <- free & size >= family_rules$schema & share > family_rules$share
  for (members in members_of(dense_rank(schema[large]), length(unique(schema[large])))) {
    box <- which(large)[members]
    family <- name_families(boxes$table[box])
    if (mean(nzchar(family)) < cover) family[] <- ""
    rest <- if (any(nzchar(family))) paste("Rest of", title[box]) else title[box]
    title[box] <- ifelse(nzchar(family), join_present(list(boxes$schema[box], family), "."), rest)
  }
  title[!free] <- boxes$group[!free]
  own <- dense_rank(boxes$group)
  spread <- !free & tabulate(own[!duplicated(pair_rank(own, database))])[own] > 1
  groups <- list(
    title = replace(title, !nzchar(title), boxes$system[!nzchar(title)]),
    system = replace(boxes$system, spread, ""), database = replace(boxes$database, spread, ""),
    own = !free
  )
  groups$id <- pair_rank(database * !spread, dense_rank(fold_ascii(groups$title)))
  groups
}

# Each name's family, or "". Of its first word and its last, the one that more names share counts.
name_families <- function(name) {
  start <- sub("^([^_ ]+[_ ]|[A-Z]?[a-z]+(?=[A-Z])|).*", "\\1*", name, perl = TRUE)
  end <- sub("^.*?([_ ][^_ ]+|)$", "*\\1", name, perl = TRUE)
  shared <- function(family) {
    id <- dense_rank(fold_ascii(family))
    size <- tabulate(id)[id]
    size * (family != "*" & size < length(name))
  }
  family <- ifelse(shared(start) >= shared(end), start, end)
  family <- family[match(fold_ascii(family), fold_ascii(family))]
  least <- max(family_rules$least, family_rules$rarest * length(name))
  size <- shared(family)
  largest <- at_most(unique(family[order_by(-size)]), family_rules$most)
  widened_families(name, replace(family, size < least | !family %in% largest, ""))
}

# A title reads as a pattern, so Fact* also takes FACTART, and the family Fact_*.
widened_families <- function(name, family) {
  for (title in unique(family[endsWith(family, "*")])) {
    fits <- startsWith(fold_ascii(ifelse(nzchar(family), family, name)), family_start(title))
    if (title %in% family) family[fits] <- title
  }
  family
}

family_start <- function(title) {
  fold_ascii(sub("[*]$", "", title, perl = TRUE))
}
