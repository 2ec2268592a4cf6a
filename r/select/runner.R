# One job, package or pipeline alone: its steps in their order, and what they run.

# A longer chain of steps goes on in a new row, after `row` waves.
# Called runners show their steps while all are within `steps`. What more than `wired` steps call,
# such as a log, is named on each.
runner_rules <- list(row = 5, listed = 8, steps = 30, wired = 2)

chosen_runners <- function(stated, options) {
  runners <- stated$runners
  runners$name[same_name(runners$process, options$process) & runners$name %in% stated$steps$owner]
}

# A container lists its steps. A runner that it calls is drawn with its own steps, if they fit.
runner_graph <- function(stated, chosen, options) {
  steps <- stated$steps
  kept <- !fits_processes(stated$calls$to, lines_of(options$exclude))
  stated$calls <- take(stated$calls, kept)
  between <- folded_calls(stated, character())
  open <- settle(stated$runners$name %in% chosen, function(open) {
    open | stated$runners$name %in% between$to[between$from %in% stated$runners$name[open]]
  })
  open <- stated$runners$name[open]
  if (sum(steps$owner %in% open & steps$name == steps$top) > runner_rules$steps) open <- chosen
  tops <- take(steps, steps$owner %in% open & steps$name == steps$top)
  calls <- drawn_calls(stated, tops, open)
  callee <- match(calls$to, calls$to)
  noted <- tabulate(callee)[callee] > runner_rules$wired & !calls$to %in% open
  notes <- take(calls, noted)
  calls <- take(calls, !noted)
  name <- unique(c(intersect(chosen, open), open, tops$name, calls$to))
  order <- order_pairs(stated, open)
  row <- c(0, tops$wave %/% runner_rules$row)
  row_of <- function(end) row[1 + match(end, tops$name, 0)]
  wraps <- row_of(order$from) != row_of(order$to)
  none <- list(from = numeric(), to = numeric(), weight = numeric())
  list(
    level = "process", title = paste("Steps of", options$process),
    caption = runner_caption(steps$owner %in% open, tops, sum(!kept), options),
    boxes = runner_boxes(name, stated, tops, open, take(order, wraps), notes),
    rows = list(box = numeric(), name = character(), title = character(), focus = logical()),
    links = process_links(name, none, calls, take(order, !wraps))
  )
}

# Those of a step in a container are in its list, unless they start another runner.
drawn_calls <- function(stated, tops, open) {
  calls <- stated$calls
  from <- box_of_process(calls$from, stated$steps, open)
  drawn <- from %in% tops$name & (from == calls$from | calls$to %in% open)
  list(from = from[drawn], to = calls$to[drawn])
}

runner_boxes <- function(name, stated, tops, open, wraps, notes) {
  boxes <- table_of(
    name = name, title = short_process(name), place = "", kind = "process", key = NA,
    colour = ink$line, focus = FALSE, tagged = 0, system = "", database = "", schema = "",
    table = "", group = "", page = "", inside = 0
  )
  boxes <- with_stated(boxes, stated, open)
  owner <- match(c(tops$owner, open), open)[match(name, c(tops$name, open))]
  palette <- unlist(box_palette)
  boxes$colour[!is.na(owner)] <- palette[(owner[!is.na(owner)] - 1) %% length(palette) + 1]
  at <- match(tops$name, name)
  number <- sequence(rle(tops$owner)$lengths)
  boxes$title[at] <- sprintf("%d. %s", number, tops$title)
  earlier <- number[match(wraps$from, tops$name)]
  waits <- members_of(match(wraps$to, tops$name), length(at))
  boxes$place[at] <- vapply(waits, function(i) {
    if (length(i) == 0) "" else paste("after", toString(sort(earlier[i])))
  }, "")
  boxes$listed <- rep(list(character()), length(name))
  named <- lapply(members_of(match(notes$from, tops$name), length(at)), function(i) {
    structure(sprintf("runs %s", short_process(notes$to[i])), names = notes$to[i])
  })
  listed <- Map(c, named, listed_steps(stated, tops))
  # The process that each line of a list stands for, or "".
  boxes$runs <- boxes$listed
  boxes$runs[at] <- lapply(listed, function(lines) as.character(names(lines)))
  boxes$listed[at] <- lapply(listed, unname)
  boxes$group <- open[replace(owner, is.na(owner), 1)]
  boxes
}

# The steps inside each outermost step, each with the first thing that it calls.
listed_steps <- function(stated, tops) {
  steps <- stated$steps
  inner <- members_of(match(steps$within, steps$name, 0) + 1, length(steps$name) + 1)[-1]
  callee <- stated$calls$to[match(steps$name, stated$calls$from)]
  text <- ifelse(is.na(callee), steps$title, paste("runs", short_process(callee)))
  names(text) <- ifelse(is.na(callee), steps$name, callee)
  lapply(match(tops$name, steps$name), function(top) {
    leaves <- integer()
    waiting <- inner[[top]]
    while (length(waiting) > 0) {
      if (length(inner[[waiting[1]]]) == 0) leaves <- c(leaves, waiting[1])
      waiting <- c(inner[[waiting[1]]], waiting[-1])
    }
    rest <- length(leaves) - runner_rules$listed
    c(at_most(text[leaves], runner_rules$listed), if (rest > 0) paste("and", rest, "more"))
  })
}

runner_caption <- function(held, tops, excluded, options) {
  inner <- sum(held) - length(tops$name)
  sentences(
    paste0(
      count_of(length(tops$name), "step"), " in the stated order",
      if (inner > 0) paste0(", with ", inner, " more inside them")
    ),
    if (excluded > 0) paste("Left out: calls of", toString(lines_of(options$exclude)))
  )
}
