# Takes cairo's PDF apart into its objects, and writes objects as a PDF. An object is the bytes
# between "obj" and "endobj", and its number is its place in the list.

pdf_objects <- function(bytes) {
  ends <- grepRaw("\nendobj\n", bytes, fixed = TRUE, all = TRUE)
  objects <- list()
  for (piece in Map(function(from, to) bytes[from:to], c(1, ends[-length(ends)] + 8), ends - 1)) {
    opening <- grepRaw(" 0 obj", piece, fixed = TRUE)
    line <- max(0, which(piece[seq_len(opening)] == charToRaw("\n")))
    number <- as.integer(rawToChar(piece[(line + 1):opening]))
    object <- piece[-seq_len(opening + 6)]
    objects[[number]] <- object
    if (grepl("/Type /ObjStm", pdf_head(object), fixed = TRUE)) {
      packed <- pdf_unpack(object)
      objects[packed$number] <- packed$object
    }
  }
  lapply(objects, as.raw)
}

# From version 1.17 on, cairo packs some objects into compressed streams. Such a stream starts
# with the number and offset of each.
pdf_unpack <- function(object) {
  bytes <- pdf_inflate(object)
  first <- pdf_entry(pdf_head(object), "First")
  index <- matrix(scan(text = rawToChar(bytes[seq_len(first)]), quiet = TRUE), 2)
  starts <- first + index[2, ]
  list(
    number = index[1, ],
    object = Map(function(from, to) bytes[from:to], starts + 1, c(starts[-1], length(bytes)))
  )
}

pdf_inflate <- function(object) {
  start <- nchar(pdf_head(object)) + nchar("\nstream\n")
  memDecompress(object[(start + 1):(length(object) - nchar("\nendstream"))], "gzip")
}

pdf_stream <- function(text) {
  sprintf("<< /Length %d >>\nstream\n%s\nendstream", nchar(text, "bytes"), text)
}

# An object's text, without its stream.
pdf_head <- function(object) {
  end <- c(grepRaw("\nstream\n", object, fixed = TRUE) - 1, length(object))[1]
  head <- object[seq_len(end)]
  rawToChar(replace(head, head == 0 | head > 127, charToRaw("?")))
}

# The number after a key: a value, or the object that it refers to.
pdf_entry <- function(head, key) {
  as.integer(regmatches(head, regexec(paste0("/", key, " ([0-9]+)"), head))[[1]][2])
}

pdf_ref <- function(number) {
  sprintf("%d 0 R", as.integer(number))
}

pdf_reached <- function(objects, root) {
  reached <- fresh <- root
  while (length(fresh) > 0) {
    heads <- vapply(objects[fresh], pdf_head, "")
    named <- regmatches(heads, gregexpr("[0-9]+(?= 0 R\\b)", heads, perl = TRUE))
    fresh <- setdiff(as.integer(unlist(named)), reached)
    reached <- c(reached, fresh)
  }
  reached
}

# What the root does not lead to is emptied: cairo's own pages, and its date.
pdf_file <- function(objects, root) {
  objects[-pdf_reached(objects, root)] <- list(charToRaw("null"))
  header <- c(charToRaw("%PDF-1.7\n%"), as.raw(c(0xe2, 0xe3, 0xcf, 0xd3, 0x0a)))
  body <- Map(
    function(opening, object) c(charToRaw(opening), object, charToRaw("\nendobj\n")),
    sprintf("%d 0 obj\n", seq_along(objects)), objects
  )
  starts <- cumsum(c(length(header), lengths(body)))
  size <- length(starts)
  index <- c(
    sprintf("xref\n0 %d\n0000000000 65535 f \n", size), sprintf("%010d 00000 n \n", starts[-size]),
    sprintf("trailer\n<< /Size %d /Root %s >>\n", size, pdf_ref(root)),
    sprintf("startxref\n%d\n%%%%EOF\n", starts[size])
  )
  c(header, unlist(body, use.names = FALSE), charToRaw(paste(index, collapse = "")))
}
