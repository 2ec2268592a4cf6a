# Fails unless igraph, cairo and the renderer's fonts all work.

families <- c("Open Sans", "DejaVu Sans", "Noto Sans CJK SC")
for (family in families) {
  if (length(system2("fc-list", shQuote(family), stdout = TRUE)) == 0) {
    stop("The font ", family, " is not installed.")
  }
}

draw <- function(labels) {
  file <- tempfile(fileext = ".png")
  grDevices::png(file, type = "cairo", family = paste(families, collapse = ","))
  graph <- igraph::graph_from_data_frame(data.frame(from = "a", to = "b"))
  graphics::plot(igraph::layout_in_circle(graph), type = "n", axes = FALSE, ann = FALSE)
  graphics::text(igraph::layout_in_circle(graph) / 2, labels = labels)
  grDevices::dev.off()
  readBin(file, "raw", file.size(file))
}

picture <- draw(c("Source", "\u58f2\u4e0a"))
stopifnot(identical(picture[2:4], charToRaw("PNG")), !identical(picture, draw(c(" ", " "))))
