# Tables are plain lists of equally long vectors: data frames cost too much in a layout's loops.

take <- function(table, which) {
  for (i in seq_along(table)) {
    if (!is.null(table[[i]])) table[[i]] <- table[[i]][which]
  }
  table
}

# As utils::head(), whose package takes as long to load as a page to lay out.
at_most <- function(x, n) {
  x[seq_len(min(length(x), n))]
}

# A table whose scalar columns are repeated to the length of the first column.
table_of <- function(...) {
  columns <- list(...)
  n <- length(columns[[1]])
  for (i in seq_along(columns)) {
    columns[[i]] <- rep_len(columns[[i]], n)
  }
  columns
}

bind_tables <- function(tables) {
  tables <- tables[lengths(tables) > 0]
  columns <- names(tables[[1]])
  for (i in seq_along(tables)) {
    tables[[i]] <- tables[[i]][columns]
  }
  names(tables) <- NULL
  bound <- .mapply(c, tables, NULL)
  names(bound) <- columns
  bound
}

# Radix order is stable, and does not depend on the locale. Most keys here are short, and order()
# spends far longer on its arguments than on those. So this is what it calls for method = "radix".
order_by <- function(...) {
  .Internal(radixsort(TRUE, logical(nargs()), FALSE, TRUE, ...))
}

# As order_by(), for the numbers 1 to n.
inverse_of <- function(permutation) {
  permutation[permutation] <- seq_along(permutation)
  permutation
}

dense_rank <- function(x) {
  # Small whole numbers, as most keys are, can be counted instead of sorted.
  if (is.numeric(x) && length(x) > 0 && !anyNA(x)) {
    low <- min(x)
    size <- max(x) - low + 1
    if (is.finite(size) && size <= 2000 + length(x) && all(x == trunc(x))) {
      x <- x - low + 1
      return(as.vector(cumsum(tabulate(x, size) > 0L)[x]))
    }
  }
  values <- unique.default(x)
  match(x, if (length(values) > 1) values[order_by(values)] else values)
}

pair_rank <- function(first, second) {
  dense_rank(first * (max(second, 0) + 1) + second)
}

# The index of the first member of each group 1, 2, ...
first_of <- function(group) {
  match(seq_len(max(group, 0)), group)
}

# For each group, its members' `values`.
members_of <- function(group, n, values = seq_along(group)) {
  group <- as.integer(group)
  attributes(group) <- list(levels = as.character(seq_len(n)), class = "factor")
  members <- .Internal(split(values, group))
  names(members) <- NULL
  members
}

# Sums of consecutive runs that end at the given indexes.
run_sums <- function(x, ends) {
  totals <- c(0, cumsum(x))[ends + 1L]
  totals - c(0, totals[-length(totals)])
}

group_sum <- function(x, group, n) {
  run_sums(x[order_by(group)], cumsum(tabulate(group, n)))
}

group_max <- function(x, group, n, empty = 0) {
  result <- rep(empty, n)
  rising <- order_by(x)
  result[group[rising]] <- x[rising]
  result
}

# Where each member starts when every group is stacked from 0 in the order `sorted`.
stack_offsets <- function(size, group, sorted = order_by(group)) {
  start <- cumsum(size[sorted]) - size[sorted]
  offset <- numeric(length(size))
  offset[sorted] <- start - start[match(group[sorted], group[sorted])]
  offset
}

# The index of the first of the most frequent value.
mode_of <- function(x) {
  which.max(tabulate(match(x, x)))
}

clamp <- function(x, low, high) {
  pmin.int(pmax.int(x, low), high)
}

join_groups <- function(text, group, n, separator) {
  members <- members_of(group, n)
  size <- lengths(members)
  joined <- character(n)
  # Most groups have one member, which needs no call of its own.
  joined[size == 1] <- text[unlist(members[size == 1], use.names = FALSE)]
  for (i in which(size > 1)) {
    joined[i] <- paste(text[members[[i]]], collapse = separator)
  }
  joined
}
