# What jobs, packages and pipelines state: their steps, the order of those, and calls.

runner_kinds <- c("job", "package", "pipeline")
stated_kinds <- c("call", "runner", "step", "after", "view")

# A runner is a job, package or pipeline. A job is often called what its package is, and then each
# has its kind in its name. `top` is the outermost step that a step is in, or itself.
index_stated <- function(input, kind) {
  rows <- function(of, ...) {
    found <- lapply(list(...), function(column) as_utf8(input[[column]][kind == of]))
    take(found, do.call(order_by, unname(found)))
  }
  starts <- rows("runner", process = "process", kind = "target_schema", when = "target_table")
  runner <- pair_rank(dense_rank(starts$process), dense_rank(starts$kind))
  runners <- take(starts, first_of(runner))
  runners$when <- join_groups(starts$when, runner, length(runners$kind), "; ")
  shared <- runners$process[duplicated(runners$process)]
  named <- function(process, kind) {
    apart <- process %in% shared & kind %in% runner_kinds
    replace(process, apart, sprintf("%s (%s)", process, kind)[apart])
  }
  runners$name <- named(runners$process, runners$kind)
  calls <- rows("call", from = "process", to = "target_table", kind = "target_schema")
  steps <- rows(
    "step",
    process = "process", kind = "target_schema", name = "target_table", within = "source_table",
    position = "source_column"
  )
  steps$owner <- named(steps$process, steps$kind)
  after <- rows("after", from = "process", to = "target_table")
  list(
    runners = runners, calls = list(from = calls$from, to = named(calls$to, calls$kind)),
    steps = placed_steps(take(steps, !duplicated(steps$name)), after), after = after,
    views = rows("view", process = "process")$process
  )
}

# `wave` counts the steps of the longest path to each. A cycle's last link is not counted.
placed_steps <- function(steps, after) {
  n <- length(steps$name)
  holder <- match(steps$within, steps$name)
  up <- ifelse(is.na(holder), seq_len(n), holder)
  for (round in seq_len(ceiling(log2(n + 1)))) up <- up[up]
  steps$top <- steps$name[up]
  outer <- paste0(ifelse(is.na(holder), steps$process, steps$within), rep(" / ", n))
  steps$title <- substring(steps$name, 1 + nchar(outer) * startsWith(steps$name, outer))
  pairs <- list(from = match(after$from, steps$name), to = match(after$to, steps$name))
  pairs <- take(pairs, !is.na(pairs$from + pairs$to) & pairs$from != pairs$to)
  pairs <- take(pairs, !feedback_pairs(pairs, rep(1, length(pairs$to)), n))
  steps$wave <- settle(rep(1, n), function(wave) group_max(wave[pairs$from] + 1, pairs$to, n, 1))
  take(steps, order_by(steps$owner, steps$wave, as.numeric(steps$position)))
}

# The lines from each runner to its first steps, and between its outermost steps.
order_pairs <- function(stated, owners) {
  steps <- stated$steps
  tops <- take(steps, steps$owner %in% owners & steps$name == steps$top)
  after <- take(stated$after, stated$after$from %in% tops$name & stated$after$to %in% tops$name)
  first <- !tops$name %in% after$to
  list(from = c(tops$owner[first], after$from), to = c(tops$name[first], after$to))
}

# The box that stands for each process: its outermost step if its runner is `open`, else the runner.
box_of_process <- function(process, steps, open) {
  at <- match(process, steps$name)
  box <- ifelse(steps$owner %in% open, steps$top, steps$owner)[at]
  replace(process, !is.na(at), box[!is.na(at)])
}

folded_calls <- function(stated, open) {
  calls <- lapply(stated$calls, box_of_process, stated$steps, open)
  take(calls, calls$from != calls$to)
}

# One link for each pair. It shows the stated order if there is one, and else tables before a call.
process_links <- function(name, feeds, calls, order) {
  at <- function(end) c(feeds[[end]], match(c(calls[[end]], order[[end]]), name))
  part <- rep(1:3, c(length(feeds$from), length(calls$from), length(order$from)))
  tables <- c(feeds$weight, numeric(sum(part > 1)))
  pairs <- joined_pairs(at("from"), at("to"), tables)
  links <- plain_links(pairs$from, pairs$to, name, pmax(pairs$weight, 1), pairs$weight > 0)
  links$ordered <- joined_pairs(at("from"), at("to"), as.numeric(part == 3))$weight > 0
  links
}

# A runner's box says when it starts, and a step's whose it is.
with_stated <- function(boxes, stated, open) {
  steps <- stated$steps
  runner <- match(boxes$name, stated$runners$name)
  runners <- take(stated$runners, runner[!is.na(runner)])
  size <- tabulate(match(steps$owner[steps$name == steps$top], runners$name), length(runners$name))
  folded <- ifelse(size > 0 & !runners$name %in% open, count_of(size, "step"), "")
  boxes$kind[!is.na(runner)] <- runners$kind
  boxes$title[!is.na(runner)] <- runners$process
  boxes$place[!is.na(runner)] <- join_present(
    list(capitalise(runners$kind), folded, runners$when), ", "
  )
  step <- match(boxes$name, steps$name)
  steps <- take(steps, step[!is.na(step)])
  boxes$kind[!is.na(step)] <- "step"
  boxes$title[!is.na(step)] <- steps$title
  boxes$place[!is.na(step)] <- sprintf("in %s", steps$owner)
  boxes
}
