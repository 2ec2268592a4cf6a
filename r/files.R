# File names, and writing a file whole or not at all.

# A filtered picture is named after its filter. The hash tells apart filters with one slug.
file_stem <- function(level, options) {
  stem <- paste0(capitalise(level), "DataFlow", if (options$fit == "slide") "-slide")
  if (!has_focus(options) && !nzchar(options$process)) {
    return(stem)
  }
  focus <- c(unlist(focus_parts(options)), options$focus_group[nzchar(options$focus_group)])
  words <- c(utils::tail(focus[nzchar(focus)], 2), options$process)
  slug <- slug_of(paste(words, collapse = " "), 60)
  filter <- c(focus, options$process, options$direction, options$depth, options$indirect)
  hash <- hash_text(paste0(nchar(filter, "bytes"), ":", filter, collapse = ""))
  join_present(list(stem, slug, sprintf("%08x", as.integer(hash))), "-")
}

slug_of <- function(text, most) {
  gsub("^-|-$", "", substr(gsub("[^A-Za-z0-9]+", "-", text, perl = TRUE), 1, most))
}

# A name that its slug does not spell out gets a hash too.
name_slug <- function(name) {
  slug <- slug_of(name, 40)
  hash <- sprintf("%08x", as.integer(hash_text(name)))
  ifelse(nzchar(slug) & chartr("-", " ", slug) == name, slug, paste0(slug, "_", hash))
}

# Outside Windows a path is bytes, which R must not try to translate to the locale.
native_path <- function(path) {
  path <- as.character(path)
  if (.Platform$OS.type == "unix") {
    Encoding(path) <- "unknown"
    return(path)
  }
  as_utf8(path)
}

# A file that is replaced keeps its permissions. Another user's would lock that user out.
keep_mode <- function(path, draft) {
  if (file.exists(path) && identical(file.info(path)$uid, file.info(draft)$uid)) {
    Sys.chmod(draft, file.mode(path), use_umask = FALSE)
  }
}

write_whole <- function(bytes, folder, name) {
  draft <- paste0(folder, "/", basename(tempfile(paste0(".", name, "-"))))
  on.exit(if (file.exists(draft)) file.remove(draft))
  refuse <- function(condition) {
    reason <- as_utf8(conditionMessage(condition))
    stop("Cannot write ", name, ": ", reason, call. = FALSE, domain = NA)
  }
  failure <- tryCatch(
    {
      writeBin(bytes, draft)
      stopifnot(file.size(draft) == length(bytes))
      keep_mode(paste0(folder, "/", name), draft)
      file.rename(draft, paste0(folder, "/", name))
    },
    warning = identity,
    error = identity
  )
  if (inherits(failure, "condition")) refuse(failure)
}
