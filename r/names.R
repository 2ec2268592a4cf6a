# Names: their encoding, their dotted form and their hash.

name_parts <- c("system", "database", "schema", "table", "column")

# SQL Server hands over factors on R 3, and UTF-8 that is not marked as such.
as_utf8 <- function(x) {
  x <- as.character(x)
  if (anyNA(x)) x[is.na(x)] <- ""
  if (length(x) > 100 && !any(grepl("[^ -~]", unique.default(x), perl = TRUE, useBytes = TRUE))) {
    return(x)
  }
  legacy <- Encoding(x) == "latin1" | !validUTF8(x)
  if (any(legacy)) x[legacy] <- iconv(x[legacy], "latin1", "UTF-8")
  Encoding(x) <- "UTF-8"
  x
}

# Unlike tolower(), this is the same in every locale.
fold_ascii <- function(x) {
  values <- unique.default(x)
  chartr("A-Z", "a-z", values)[match(x, values)]
}

same_name <- function(x, wanted) {
  fold_ascii(x) == fold_ascii(wanted)
}

is_default_schema <- function(schema) {
  fold_ascii(schema) %in% c("dbo", "public")
}

quote_part <- function(part) {
  odd <- grepl(".", part, fixed = TRUE) | startsWith(part, "[")
  if (any(odd)) part[odd] <- paste0("[", gsub("]", "]]", part[odd], fixed = TRUE), "]")
  part
}

join_present <- function(parts, separator) {
  joined <- parts[[1]]
  for (part in parts[-1]) {
    joined <- paste0(joined, c("", separator)[1 + (nzchar(joined) & nzchar(part))], part)
  }
  joined
}

dotted_name <- function(parts) {
  join_present(lapply(parts, quote_part), ".")
}

hash_text <- function(text) {
  of_one <- function(one) {
    hash <- 17
    for (code in utf8ToInt(one)) {
      hash <- (hash * 65599 + code) %% 2147483647
    }
    hash
  }
  vapply(text, of_one, 0, USE.NAMES = FALSE)
}

sentences <- function(...) {
  paste0(paste(c(...), collapse = ". "), if (length(c(...)) > 1) ".")
}

count_of <- function(n, noun, plural = paste0(noun, "s")) {
  digits <- sprintf("%d", as.integer(n))
  if (any(nchar(digits) > 3)) digits <- gsub("(?<=[0-9])(?=([0-9]{3})+$)", ",", digits, perl = TRUE)
  sprintf("%s %s", digits, c(plural, noun)[1 + (n == 1)])
}
