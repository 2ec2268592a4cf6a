# Writes a level's pages as one PDF. Cairo paints them and embeds the fonts, but R gives it one
# size for all pages, and no links. So the file is bound again around what cairo painted.

pdf_bytes <- function(scenes, files) {
  objects <- pdf_objects(painted_sheets(scenes))
  heads <- vapply(objects, pdf_head, "")
  sheets <- heads[grepl("/Type /Page\\b", heads, perl = TRUE)]
  stopifnot(length(sheets) == length(scenes))
  maps <- vapply(grep("/ToUnicode ", heads, value = TRUE), pdf_entry, 0L, "ToUnicode")
  objects[maps] <- lapply(objects[maps], spell_ligatures)
  # The new objects: the catalog, the lists of pages and bookmarks, then three for each page.
  root <- length(objects) + 1
  page <- root + 3 * seq_along(scenes)
  titles <- vapply(scenes, `[[`, "", "title")
  each <- rbind(
    unlist(Map(pdf_page, scenes, sheets, page, root + 1, list(stats::setNames(page, files)))),
    vapply(scenes, pdf_scaling, ""), pdf_bookmarks(titles, page, root + 2)
  )
  added <- c(
    sprintf("<< /Type /Catalog /Pages %s /Outlines %s >>", pdf_ref(root + 1), pdf_ref(root + 2)),
    sprintf(
      "<< /Type /Pages /Count %d /Kids [%s] >>", length(page), paste(pdf_ref(page), collapse = " ")
    ),
    sprintf(
      "<< /Type /Outlines /Count %d /First %s /Last %s >>",
      length(page), pdf_ref(min(page) + 2), pdf_ref(max(page) + 2)
    ),
    each
  )
  pdf_file(c(objects, lapply(added, charToRaw)), root)
}

# Each scene lies in the lower left corner, PDF's origin, of a sheet that would hold any of them.
painted_sheets <- function(scenes) {
  file <- tempfile(fileext = ".pdf")
  on.exit(unlink(file))
  side <- function(name) 72 * ceiling(max(vapply(scenes, `[[`, 0, name)) / 72)
  width <- side("width")
  height <- side("height")
  open <- function(file, width, height, type, res, ...) {
    grDevices::cairo_pdf(file, width / res, height / res, onefile = TRUE, ...)
  }
  with_canvas(file, width, height, 1, open = open, paint = function() {
    for (i in seq_along(scenes)) {
      if (i > 1) graphics::plot.new()
      graphics::plot.window(c(0, width), scenes[[i]]$height - c(0, height))
      paint_marks(scenes[[i]])
    }
  })
  readBin(file, "raw", file.size(file))
}

# A font's map from glyphs to text gives "fi" as one sign, so a search for Profit would fail.
spell_ligatures <- function(map) {
  spelled <- c(fb00 = "ff", fb01 = "fi", fb02 = "fl", fb03 = "ffi", fb04 = "ffl")
  text <- rawToChar(pdf_inflate(map))
  for (code in names(spelled)) {
    apart <- paste(sprintf("%04x", utf8ToInt(spelled[[code]])), collapse = "")
    text <- gsub(sprintf("> <%s>", code), sprintf("> <%s>", apart), text, fixed = TRUE)
  }
  charToRaw(pdf_stream(text))
}

# A pixel is a point, unless the page would pass the 200 inches that Acrobat can show.
pdf_scale <- function(scene) {
  min(1, floor(14400 / max(scene$width, scene$height) * 1000) / 1000)
}

pdf_scaling <- function(scene) {
  pdf_stream(sprintf("%1$.3f 0 0 %1$.3f 0 0 cm", pdf_scale(scene)))
}

# `numbers` holds the object of each page, named by its file.
pdf_page <- function(scene, sheet, number, parent, numbers) {
  painted <- function(key) pdf_ref(pdf_entry(sheet, key))
  whole <- c(list(x = 0, y = 0), scene[c("width", "height")])
  sprintf(
    "<< /Type /Page /Parent %s /MediaBox [%s] /Resources %s /Contents [%s %s] /Annots [%s] >>",
    pdf_ref(parent), pdf_area(whole, scene), painted("Resources"), pdf_ref(number + 1),
    painted("Contents"), paste(pdf_links(scene, numbers[numbers != number]), collapse = "\n")
  )
}

pdf_area <- function(area, scene) {
  points <- function(x) number_text(x * pdf_scale(scene))
  top <- scene$height - area$y
  paste(points(area$x), points(top - area$height), points(area$x + area$width), points(top))
}

# Readers differ on which of two links wins, so one ends where those within it begin.
pdf_links <- function(scene, numbers) {
  parts <- scene_parts(scene$graph)
  target <- numbers[match(parts$page, names(numbers))]
  linked <- which(!is.na(target))
  inner <- linked[parts$parent[linked] > 0]
  first <- -group_max(-parts$y[inner], parts$parent[inner], length(target), -Inf)
  parts$height <- pmin(parts$height, first - parts$y)
  sprintf(
    "<< /Type /Annot /Subtype /Link /Border [0 0 0] /Rect [%s] /Dest [%s /Fit] >>",
    pdf_area(take(parts, linked), scene), pdf_ref(target[linked])
  )
}

pdf_bookmarks <- function(titles, page, parent) {
  utf16 <- iconv(displayable(titles), "UTF-8", "UTF-16BE", toRaw = TRUE)
  marks <- pdf_ref(page + 2)
  sprintf(
    "<< /Title <FEFF%s> /Parent %s /Dest [%s /Fit]%s%s >>",
    vapply(utf16, paste, "", collapse = ""), pdf_ref(parent), pdf_ref(page),
    c("", sprintf(" /Prev %s", marks[-length(marks)])), c(sprintf(" /Next %s", marks[-1]), "")
  )
}
