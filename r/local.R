# The entry for Rscript: local.R FOLDER REPLY. All files but this and server.R hold only
# definitions, and are what runs inside SQL Server too.
#
# Each line of standard input is a command, and its answer goes to the file REPLY:
#   plan JOB LEVELS NAME   saves the tasks of a job as NAME-1, ..., and gives each file and plan
#   draw TASK...           draws the tasks of one page, which any process may have saved; or paints
#                          the last as TASK.tiff, and gives its width and height
#   texts JOBS COUNT       for each job in that file, gives its number of pages, and each one's file
#                          name and text in the site's form
#   compile NAME           saves the definitions as byte code
# An answer starts with its error, or "". Files hold UTF-8 strings that each end in NUL, and a
# list starts with its length. The definitions are in FOLDER/byte-code, or else in the files that
# FOLDER/sources lists. A job is the list of option names, their values, the list of column names,
# the number of rows, and the cells by row.

string_reader <- function(path) {
  bytes <- readBin(path, "raw", file.size(path))
  strings <- readBin(bytes, "character", sum(bytes == as.raw(0)))
  taken <- 0
  function(n = 1) {
    force(n)
    taken <<- taken + n
    strings[taken - n + seq_len(n)]
  }
}

# In this machine's byte order, which takes half the time of saveRDS().
save_value <- function(value, path) {
  writeBin(serialize(value, NULL, xdr = FALSE), path)
}

read_value <- function(path) {
  unserialize(readBin(path, "raw", file.size(path)))
}

read_job <- function(read) {
  option_names <- read(as.numeric(read()))
  options <- structure(as.list(read(length(option_names))), names = option_names)
  columns <- read(as.numeric(read()))
  cells <- read(as.numeric(read()) * length(columns))
  cells <- matrix(cells, nrow = length(columns))
  flows <- lapply(seq_along(columns), function(column) cells[column, ])
  list(flows = structure(flows, names = columns), options = options)
}

plan_job <- function(path, levels, name, ruler) {
  job <- read_job(string_reader(path))
  job$options$level <- levels
  tasks <- renderer$plan_tasks(job$flows, job$options, edition, ruler)
  Map(save_value, tasks, sprintf("%s-%d", name, seq_along(tasks)))
  unlist(lapply(tasks, `[`, c("file", "plan")), use.names = FALSE)
}

job_texts <- function(read, ruler) {
  job <- read_job(read)
  tasks <- renderer$plan_tasks(job$flows, job$options, NULL, ruler)
  texts <- lapply(tasks, function(task) {
    c(task$file, renderer$site_svg_text(renderer$page_scene(task$pages[[1]], ruler, task$options)))
  })
  c(length(tasks), unlist(texts))
}

obey <- function(words, ruler) {
  inside <- function(name) paste0(paths[1], "/", name)
  if (words[1] == "plan") {
    return(plan_job(inside(words[2]), words[3], inside(words[4]), ruler))
  }
  if (words[1] == "texts") {
    read <- string_reader(inside(words[2]))
    return(unlist(lapply(seq_len(as.numeric(words[3])), function(i) job_texts(read, ruler))))
  }
  if (words[1] == "compile") {
    return(save_byte_code(inside(words[2])))
  }
  draw_saved(inside(words[-1]), ruler)
}

save_byte_code <- function(path) {
  options <- list(optimize = 3, suppressAll = TRUE)
  for (name in names(Filter(is.function, as.list(renderer)))) {
    renderer[[name]] <- compiler::cmpfun(renderer[[name]], options)
  }
  save_value(renderer, path)
  character()
}

read_definitions <- function(folder) {
  if (file.exists(paste0(folder, "/byte-code"))) {
    return(read_value(paste0(folder, "/byte-code")))
  }
  read <- string_reader(paste0(folder, "/sources"))
  definitions <- new.env(parent = globalenv())
  for (file in read(as.numeric(read()))) {
    sys.source(file, definitions, keep.source = FALSE)
  }
  definitions
}

# The caller packs pixels several times faster than R does. A small picture that stands alone is
# left to R, so that it has the very bytes that a server writes.
draw_saved <- function(paths, ruler) {
  tasks <- lapply(paths, read_value)
  last <- tasks[[length(tasks)]]
  page <- last$pages[[1]]
  graph <- if (is.null(page[["scene"]])) page else page$scene$graph
  small <- is.null(graph$heading) && is.null(page[["estate"]]) && length(graph$boxes$name) <= 40
  if (last$format != "png" || (small && length(tasks) == 1) || !capabilities("tiff")) {
    lapply(tasks, renderer$draw_task, ruler)
    return(character())
  }
  scene <- renderer$page_scene(page, ruler, last$options)
  for (task in tasks[-length(tasks)]) {
    task$pages[[1]]$scene <- scene
    renderer$draw_task(task, ruler)
  }
  renderer$paint_scene(scene, paste0(paths[length(paths)], ".tiff"), grDevices::tiff)
  sprintf("%d", as.integer(c(scene$width, scene$height) * scene$zoom))
}

invisible(compiler::enableJIT(0))
paths <- commandArgs(trailingOnly = TRUE)
renderer <- read_definitions(paths[1])
edition <- renderer$renderer_edition()
# In text mode, R 3.5 would wait until it could fill a buffer.
input <- file("stdin", "rb")
invisible(renderer$with_ruler(function(ruler) {
  while (length(command <- readLines(input, 1)) > 0) {
    words <- strsplit(command, " ", fixed = TRUE)[[1]]
    reply <- tryCatch(c("", obey(words, ruler)), error = conditionMessage)
    writeBin(reply, paths[2], useBytes = TRUE)
    cat("\nlineage-done\n")
    flush(stdout())
  }
}))
