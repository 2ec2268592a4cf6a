# Wraps a wide fan into columns, which its trunk passes between.

fan_rules <- list(least = 12, shape = 5)

# The leaves of a fan have one line each, to or from the same box.
wrap_fans <- function(graph) {
  boxes <- graph$boxes
  links <- graph$links
  n <- length(boxes$name)
  leaf <- tabulate(c(links$from, links$to), n) == 1
  stem <- numeric(n)
  stem[c(links$to, links$from)] <- c(links$from, -links$to)
  fan <- dense_rank(stem * leaf)
  size <- tabulate(fan)[fan]
  columns <- ceiling(size / pmax(fan_rules$least, sqrt(fan_rules$shape * size)))
  column <- stack_offsets(rep(1, n), fan) %/% ceiling(size / columns)
  layer <- boxes$layer + column * sign(stem) * leaf
  graph$boxes$layer <- layer + group_max(-layer, boxes$part, max(boxes$part))[boxes$part] + 1
  graph
}
