# Measuring and wrapping text.

unseen_letters <- local({
  low <- intToUtf8(c(1, 127, 0x2028, 0x2066, 0xfdd0, 0xfffe), multiple = TRUE)
  high <- intToUtf8(c(31, 159, 0x202e, 0x2069, 0xfdef, 0xffff), multiple = TRUE)
  paste0("[", paste0(low, "-", high, collapse = ""), "]")
})

# What is shown for a name: no control characters, which fonts and XML cannot carry.
displayable <- function(text) {
  if (!any(grepl("[^ -~]", text, perl = TRUE, useBytes = TRUE))) {
    return(as.character(text))
  }
  gsub(unseen_letters, intToUtf8(0xfffd), gsub("[\t\r\n]+", " ", text, perl = TRUE), perl = TRUE)
}

# A function that gives the widths of code points in a style, from the current device. It asks
# the device once for each, which is far quicker than measuring every name.
new_ruler <- function() {
  device <- grDevices::dev.cur()
  known <- lapply(text_styles, function(style) numeric())
  function(codes, style) {
    widths <- known[[style]]
    fresh <- unique.default(codes[is.na(widths[codes])])
    if (length(fresh) > 0) {
      grDevices::dev.set(device)
      widths[fresh] <- glyph_widths(fresh, text_styles[[style]])
      known[[style]] <<- widths
    }
    widths[codes]
  }
}

# Hinting makes widths differ between zooms, so allow for the wider.
glyph_widths <- function(codes, style) {
  glyphs <- intToUtf8(codes, multiple = TRUE)
  at <- function(zoom) {
    cex <- zoom * style$size / 12
    graphics::strwidth(glyphs, "inches", cex = cex, font = 1 + style$bold) * 72 / zoom
  }
  pmax(round(at(1), 2), round(at(2), 2))
}

# For each text: its lines, and the width and height of the block. Empty text has no lines.
text_blocks <- function(text, style, ruler, max_width = spacing$box_text, max_lines = 6) {
  if (!any(nzchar(text))) {
    none <- numeric(length(text))
    return(list(lines = rep(list(character()), length(text)), width = none, height = none))
  }
  values <- unique.default(text)
  shown <- displayable(values)
  codes <- lapply(shown, utf8ToInt)
  width <- run_sums(ruler(as.integer(unlist(codes)), style), cumsum(lengths(codes)))
  lines <- as.list(shown)
  lines[!nzchar(shown)] <- list(character())
  for (i in which(width > max_width)) {
    wrapped <- wrap_codes(codes[[i]], function(x) ruler(x, style), max_width, max_lines)
    lines[[i]] <- vapply(wrapped, intToUtf8, "")
    width[i] <- max(vapply(wrapped, function(x) sum(ruler(x, style)), 0))
  }
  height <- lengths(lines) * text_styles[[style]]$leading
  take(list(lines = lines, width = ceiling(round(width, 2)), height = height), match(text, values))
}

# In a name such as LoadSalesOrders, a word ends before each capital.
word_ends <- function(codes) {
  codes %in% 97:122 & c(codes[-1], 0) %in% 65:90
}

wrap_codes <- function(codes, widths_of, max_width, max_lines) {
  breaks <- utf8ToInt(" ._-/,\\")
  ellipsis <- 0x2026
  lines <- list()
  while (length(codes) > 0 && length(lines) < max_lines) {
    reach <- cumsum(widths_of(codes))
    fit <- max(1, sum(reach <= max_width))
    if (fit < length(codes) && length(lines) == max_lines - 1) {
      fit <- sum(reach <= max_width - widths_of(ellipsis))
      return(c(lines, list(c(codes[seq_len(fit)], ellipsis))))
    }
    # A file's extension does not get a line to itself.
    open <- seq_len(fit)[codes[seq_len(fit)] != 46 | length(codes) - seq_len(fit) > 4]
    soft <- max(0, open[codes[open] %in% breaks])
    if (soft <= fit / 3) {
      soft <- max(0, which(word_ends(codes)[seq_len(fit)]))
    }
    if (fit < length(codes) && soft > fit / 3) {
      fit <- soft
    }
    lines <- c(lines, list(codes[seq_len(fit)]))
    codes <- codes[-seq_len(fit)]
  }
  lines
}

# One mark for each line of each block. `anchor` is from 0, at the left, to 1, at the right.
text_marks <- function(lines, x, top, style, anchor = 0, box = 0, row = 0) {
  look <- text_styles[[style]]
  each <- function(value) rep(rep_len(value, length(lines)), lengths(lines))
  middle <- each(top) + (sequence(lengths(lines)) - 0.5) * look$leading
  text <- as.character(unlist(lines))
  if (any(endsWith(text, " "))) text <- sub(" +$", "", text)
  table_of(
    text = text, x = each(x),
    y = round(middle + 0.36 * look$size), size = look$size, bold = look$bold,
    colour = ink[[look$colour]], anchor = anchor, box = each(box), row = each(row)
  )
}
