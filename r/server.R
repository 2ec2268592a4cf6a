# The entry for sp_execute_external_script. templates/sql/ puts it after the definitions in r/.
#
# The result has a row for each file. SQL Server takes R's text as varchar, and only one raw value
# in a call, so `content` and `problem` travel as hexadecimal. A problem beside a file says why it
# was not saved on the server. A problem with no file says why nothing was drawn.

render_for_server <- function(flows, options) {
  scratch <- tempfile("lineage-")
  locale <- Sys.getlocale("LC_CTYPE")
  on.exit({
    unlink(scratch, recursive = TRUE)
    Sys.setlocale("LC_CTYPE", locale)
  })
  # R translates an error's text to the locale, and a service may have none.
  if (!l10n_info()[["UTF-8"]]) {
    suppressWarnings(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
  }
  tryCatch(
    {
      # An empty parameter may come as "", NA, NULL or character(0).
      options <- lapply(options, function(value) c(as_utf8(value), "")[1])
      unsaved <- folder_fault(options$output_dir)
      if (nzchar(unsaved)) {
        dir.create(scratch)
        options$output_dir <- scratch
      }
      files <- render_lineage(flows, options)$file
      paths <- paste0(native_path(options$output_dir), "/", files)
      wanted <- options$return_bytes == "1"
      content <- if (wanted) vapply(paths, file_hex, "", USE.NAMES = FALSE) else ""
      server_rows(files, content, unsaved)
    },
    error = function(error) server_rows("", "", conditionMessage(error))
  )
}

# Only a real write tells what the sandbox allows.
folder_fault <- function(folder) {
  if (!nzchar(folder)) {
    return("No folder on the server was named.")
  }
  probe <- paste0(native_path(folder), "/", basename(tempfile(".probe-")))
  if (suppressWarnings(file.create(probe) && file.remove(probe))) {
    return("")
  }
  paste0("R cannot write to the folder ", folder, " on the server.")
}

server_rows <- function(file, content, problem) {
  utf16 <- iconv(as_utf8(problem), "UTF-8", "UTF-16LE", toRaw = TRUE)[[1]]
  data.frame(file = file, content = content, problem = hex_of(utf16), stringsAsFactors = FALSE)
}

file_hex <- function(path) {
  hex_of(readBin(path, "raw", file.size(path)))
}

hex_of <- function(bytes) {
  codes <- as.integer(bytes)
  rawToChar(charToRaw("0123456789ABCDEF")[1L + c(rbind(codes %/% 16L, codes %% 16L))])
}
