# Patterns, as `exclude` and `groups` give them: the last parts of a name, with * and ?.

# One pattern or group on each line.
lines_of <- function(text) {
  if (!nzchar(text)) {
    return(character())
  }
  lines <- trimws(strsplit(text, "\n", fixed = TRUE)[[1]])
  lines[nzchar(lines)]
}

# A part that has a dot is in brackets, as in T-SQL.
pattern_parts <- function(pattern) {
  text <- paste0(pattern, ".")
  parts <- regmatches(text, gregexpr("(\\[([^]]|]])*]|[^.]*)[.]", text, perl = TRUE))[[1]]
  parts <- trimws(sub("[.]$", "", parts, perl = TRUE))
  quoted <- grepl("^\\[.*]$", parts, perl = TRUE)
  parts[quoted] <- gsub("]]", "]", substr(parts, 2, nchar(parts) - 1)[quoted], fixed = TRUE)
  parts
}

fits_glob <- function(text, glob) {
  plain <- gsub("([][\\\\^$.|+(){}])", "\\\\\\1", gsub("[*]+", "*", glob), perl = TRUE)
  regex <- gsub("?", ".", gsub("*", ".*", plain, fixed = TRUE), fixed = TRUE)
  values <- unique(text)
  text %in% values[grepl(paste0("(?s)^", regex, "$"), values, ignore.case = TRUE, perl = TRUE)]
}

# Which nodes have a name that fits, or are inside something that has. The schema may be left out.
fits_names <- function(nodes, patterns, parts = name_parts) {
  found <- logical(length(nodes$system))
  for (globs in lapply(patterns, pattern_parts)) {
    for (form in list(parts, setdiff(parts, "schema"))) {
      for (start in seq_len(max(length(form) - length(globs) + 1, 0))) {
        named <- nodes[form[start - 1 + seq_along(globs)]]
        fit <- Reduce(`&`, Map(fits_glob, named, globs))
        found <- found | (fit & nzchar(named[[length(named)]]))
      }
    }
  }
  found
}

# A process may be typed without its first parts, as a name may.
fits_processes <- function(processes, patterns) {
  globs <- vapply(lapply(patterns, pattern_parts), paste, "", collapse = ".")
  fits <- lapply(c(globs, sprintf("*.%s", globs)), fits_glob, text = processes)
  Reduce(`|`, fits, logical(length(processes)))
}

# Each node's group, or "". A line has a group's name and then its patterns, between tabs. The
# first group that fits counts.
groups_of <- function(nodes, groups) {
  group <- character(length(nodes$system))
  for (words in rev(strsplit(lines_of(groups), "\t", fixed = TRUE))) {
    group[fits_names(nodes, words[-1], name_parts[1:4])] <- words[1]
  }
  group
}
