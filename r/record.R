# The record of what was drawn into a folder. mssql_lineage/render/record.py describes it, and
# keeps it on the local path.

record_name <- ".lineage-pages"

read_record <- function(folder) {
  path <- paste0(folder, "/", record_name)
  # A record that another user wrote, and that R may not read, costs only the redrawing.
  lines <- if (file.access(path, 4) == 0) readLines(path, warn = FALSE) else character()
  pattern <- "^([A-Za-z0-9_][A-Za-z0-9_.-]*) ([0-9a-f-]+) ([0-9a-f-]+)$"
  lines <- lines[grepl(pattern, lines, useBytes = TRUE)]
  list(
    file = sub(pattern, "\\1", lines), plan = sub(pattern, "\\2", lines),
    digest = sub(pattern, "\\3", lines)
  )
}

write_record <- function(record, folder) {
  record <- take(record, order_by(record$file))
  lines <- sprintf("%s %s %s\n", record$file, record$plan, record$digest)
  write_whole(charToRaw(paste(lines, collapse = "")), folder, record_name)
}

file_digests <- function(folder, files) {
  paths <- sprintf("%s/%s", folder, files)
  digest <- rep("", length(files))
  plain <- file.exists(paths) & !dir.exists(paths)
  digest[plain] <- tools::md5sum(paths[plain])
  digest
}

# The pages of a picture share the start and the extension of their names.
picture_of <- function(files) {
  sub("[.].*[.]", ".", files)
}

# Calls `draw` for each task whose file is not current, then removes outdated pages.
update_folder <- function(folder, tasks, draw) {
  new <- table_of(
    file = vapply(tasks, `[[`, "", "file"), plan = vapply(tasks, `[[`, "", "plan"), digest = "-"
  )
  old <- read_record(folder)
  was <- take(old, match(new$file, old$file))
  current <- (was$plan == new$plan & was$digest == file_digests(folder, new$file)) %in% TRUE
  new$digest[current] <- was$digest[current]
  others <- take(old, !old$file %in% new$file)
  write_record(bind_tables(list(new, others)), folder)
  lapply(tasks[!current], draw)
  new$digest <- file_digests(folder, new$file)
  outdated <- picture_of(others$file) %in% picture_of(new$file)
  gone <- take(others, outdated)
  found <- file_digests(folder, gone$file)
  ours <- nzchar(found) & (gone$digest == "-" | gone$digest == found)
  file.remove(sprintf("%s/%s", folder, gone$file[ours]))
  write_record(bind_tables(list(new, take(others, !outdated))), folder)
}
