# The points of every link's line, from its source to its target.

route_links <- function(graph) {
  points <- bind_tables(list(hop_points(graph$hops, graph$grid), loop_points(graph)))
  along <- seq_along(points$link) * ifelse(graph$links$back[points$link], -1, 1)
  take(points, order_by(points$link, along))
}

# The cubic curve that leaves and arrives level.
ease <- function(t) {
  t * t * (3 - 2 * t)
}

hop_points <- function(hops, grid) {
  climb <- hops$y_end - hops$y
  steps <- ifelse(climb == 0, 1, clamp(round(2 * sqrt(abs(climb))), 8, 40))
  hop <- rep(seq_along(steps), steps + 1)
  t <- (sequence(steps + 1) - 1) / steps[hop]
  edge <- (grid$x + grid$width)[hops$layer]
  left <- edge + spacing$lead
  across <- t * (1.5 - t * (1.5 - t))
  points <- bind_tables(list(
    take(list(hop = seq_along(steps), x = edge, y = hops$y), hops$first),
    list(
      hop = hop, x = left[hop] + (grid$end[hops$layer] - left)[hop] * across,
      y = hops$y[hop] + climb[hop] * ease(t)
    ),
    swerve_points(hops, grid)
  ))
  points <- take(points, order_by(points$hop))
  list(link = hops$link[points$hop], x = points$x, y = points$y)
}

# From its junction a line runs level to its box, or first bends towards that.
swerve_points <- function(hops, grid) {
  last <- which(hops$last)
  swerve <- hops$swerve[last]
  steps <- ifelse(swerve == 0, 1, 8)
  each <- rep(seq_along(last), steps)
  t <- ifelse(steps[each] == 1, 1, (sequence(steps) - 1) / 6)
  before <- (junction_rules$lead + junction_rules$bend * (1 - t)) * (sequence(steps) < steps[each])
  list(
    hop = last[each], x = grid$x[hops$layer[last] + 1][each] - before,
    y = hops$y_end[last][each] + swerve[each] * ease(pmin.int(t, 1))
  )
}

# A flow within one card leaves by its right side and comes back to it.
loop_points <- function(graph) {
  link <- which(graph$links$from == graph$links$to)
  if (length(link) == 0) {
    return(NULL)
  }
  loops <- take(graph$links, link)
  boxes <- graph$boxes
  middles <- c(boxes$y + boxes$head / 2, graph$rows$y + graph$rows$height / 2)
  middle <- function(row) middles[ifelse(row > 0, length(boxes$y) + row, loops$from)]
  start <- middle(loops$from_row) + 5
  climb <- middle(loops$to_row) - 6 - start
  bulge <- pmin.int(6 + 1.6 * sqrt(abs(climb)), spacing$loop - spacing$lead)
  angle <- c(0, seq(0, pi, length.out = 17), pi)
  loop <- rep(seq_along(link), each = length(angle))
  lead <- rep(c(0, rep(spacing$arrow + 1, 17), 0), length(link))
  angle <- rep(angle, length(link))
  list(
    link = link[loop],
    x = (boxes$x + boxes$width)[loops$from[loop]] + lead + bulge[loop] * sin(angle),
    y = start[loop] + climb[loop] * (1 - cos(angle)) / 2
  )
}
