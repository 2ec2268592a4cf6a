# A line's points as the data of an SVG path: relative, with each bend as one cubic curve.

number_text <- function(x) {
  # Adding 0 turns a negative zero into a plain one.
  sprintf("%.7g", round(x, 1) + 0)
}

# A minus sign separates two numbers as well as a space does.
close_up <- function(data) {
  gsub(" -", "-", data, fixed = TRUE)
}

path_data <- function(lines) {
  n <- length(lines$x)
  if (n == 0) {
    return(character())
  }
  points <- list(x = unlist(lines$x), y = unlist(lines$y))
  line <- rep(seq_len(n), lengths(lines$x))
  # Each step goes from the point `from` to the next. A run's steps are all level, or none is.
  from <- which(line[-1] == line[-length(line)])
  level <- abs(points$y[from + 1] - points$y[from]) < 1e-9
  run <- cumsum(c(TRUE, diff(2 * line[from] + level) != 0))
  bend <- fitted_bends(points, from, run)
  whole <- level | bend$fits[run]
  kept <- !whole | !duplicated(run)
  to <- ifelse(whole, bend$end[run], from + 1)[kept]
  # Differences of rounded places, so that no error adds up.
  move <- function(at) round(at[to], 1) - round(at[from[kept]], 1)
  across <- move(points$x)
  dx <- number_text(across)
  dy <- number_text(move(points$y))
  lead <- round(across * bend$lead[run[kept]])
  curve <- sprintf("c%s 0 %s %s %s %s", number_text(lead), number_text(across - lead), dy, dx, dy)
  steps <- ifelse(whole[kept], curve, paste0("l", dx, " ", dy))
  steps[level[kept]] <- paste0("h", dx[level[kept]])
  start <- take(points, first_of(line))
  close_up(paste0(
    "M", number_text(start$x), " ", number_text(start$y),
    join_groups(steps, line[from[kept]], n, "")
  ))
}

# The routes sample curves that leave and arrive level, at even steps. `lead` is the share of such a
# curve's width at which its first handle lies. A run `fits` if all its points are on that curve.
fitted_bends <- function(points, from, run) {
  size <- tabulate(run)
  start <- from[first_of(run)]
  end <- start + size
  width <- points$x[end] - points$x[start]
  climb <- points$y[end] - points$y[start]
  first <- 1 / size
  share <- (points$x[start + 1] - points$x[start]) / width
  lead <- (share - ease(first)) / (3 * first * (1 - first) * (1 - 2 * first))
  t <- sequence(size) / size[run]
  x <- points$x[start][run] + width[run] * (ease(t) + 3 * lead[run] * t * (1 - t) * (1 - 2 * t))
  y <- points$y[start][run] + climb[run] * ease(t)
  off <- abs(x - points$x[from + 1]) + abs(y - points$y[from + 1])
  list(end = end, lead = lead, fits = size > 2 & !seq_along(size) %in% run[is.na(off) | off > 0.1])
}
