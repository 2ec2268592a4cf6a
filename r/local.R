# The entry for Rscript: local.R REQUEST REPLY. The other files in this folder hold only
# definitions, and are what runs inside SQL Server too.
#
# Both files hold UTF-8 strings that each end in NUL, and a list starts with its length. The
# request has the list of files to source, then the list of jobs. A job is the list of option
# names, their values, the list of column names, the number of rows, and the cells row by row.
# The reply has two strings for each job: its error, and its files, one a line.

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

read_job <- function(read) {
  option_names <- read(as.numeric(read()))
  options <- stats::setNames(as.list(read(length(option_names))), option_names)
  columns <- read(as.numeric(read()))
  cells <- read(as.numeric(read()) * length(columns))
  flows <- matrix(cells, ncol = length(columns), byrow = TRUE, dimnames = list(NULL, columns))
  list(flows = as.data.frame(flows), options = options)
}

run_job <- function(job) {
  tryCatch(
    c("", paste(render_lineage(job$flows, job$options)$file, collapse = "\n")),
    error = function(error) c(conditionMessage(error), "")
  )
}

invisible(compiler::enableJIT(0))
paths <- commandArgs(trailingOnly = TRUE)
read <- string_reader(paths[1])
for (file in read(as.numeric(read()))) {
  source(file)
}
replies <- lapply(seq_len(as.numeric(read())), function(i) run_job(read_job(read)))
writeBin(unlist(replies), paths[2], useBytes = TRUE)
