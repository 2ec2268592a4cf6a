# The one entry: flows in, files out. docs/pictures.md describes the arguments.

render_lineage <- function(flows, options) {
  # Compiling these functions takes longer than running them.
  jit <- compiler::enableJIT(0)
  scratch <- tempfile(fileext = ".png")
  on.exit({
    compiler::enableJIT(jit)
    unlink(scratch)
  })
  options <- read_options(options)
  lineage <- index_lineage(flows)
  selected <- select_flows(lineage, options)
  colours <- assign_colours(lineage$places)
  scenes <- with_canvas(scratch, 100, 100, 1, function() {
    ruler <- new_ruler()
    lapply(options$levels, function(level) {
      if (level == "drill") {
        return(list(drill_scene(lineage, selected, colours, ruler, options)))
      }
      graph <- level_graph(lineage$nodes, selected, level, colours, options)
      lapply(graph_pages(graph), page_scene, ruler, options)
    })
  })
  files <- bind_tables(Map(write_level, options$levels, scenes, list(options)))
  data.frame(files, stringsAsFactors = FALSE)
}

read_options <- function(given) {
  text <- c("level", paste0("focus_", name_parts), "direction", "process", "format")
  options <- lapply(given[text], as_utf8)
  levels <- unique(trimws(strsplit(options$level, ",", fixed = TRUE)[[1]]))
  options$levels <- if (identical(levels, "all")) names(level_parts) else levels
  check_choice("level", options$levels, c(names(level_parts), "drill"))
  check_choice("direction", options$direction, c("up", "down", "both"))
  check_choice("format", options$format, c("png", "svg", "json"))
  c(options, list(
    depth = as.integer(as.character(given$depth)),
    max_side = as.integer(as.character(given$max_side)),
    indirect = as.character(given$indirect) %in% c("1", "TRUE"),
    output_dir = native_path(given$output_dir)
  ))
}

check_choice <- function(what, given, allowed) {
  if (length(given) == 0 || !all(given %in% allowed)) {
    stop(
      "Unknown ", what, " '", c(setdiff(given, allowed), "")[1], "'. Choose from: ",
      paste(allowed, collapse = ", "), ".",
      call. = FALSE, domain = NA
    )
  }
}

# A level is one page.
graph_pages <- function(graph) {
  list(graph)
}

page_scene <- function(graph, ruler, options) {
  graph <- assign_layers(measure_graph(graph, ruler))
  check_side(least_side(graph), graph$level, options$max_side)
  scene <- build_scene(lay_out(graph), ruler, options)
  check_side(max(scene$width, scene$height), graph$level, options$max_side)
  scene
}

check_side <- function(side, level, max_side) {
  if (side > max_side) {
    stop(
      "The ", level, " picture needs a side of at least ", count_of(side, "pixel"),
      ", but the limit is ", max_side, ". Raise --max-side, or draw less with --focus.",
      call. = FALSE
    )
  }
}

write_level <- function(level, scenes, options) {
  stem <- file_stem(level, options)
  pages <- paste0(stem, c("", sprintf("-%d", seq_along(scenes)[-1])))
  contents <- switch(options$format,
    png = lapply(scenes, png_bytes),
    svg = lapply(scenes, function(scene) charToRaw(svg_text(scene))),
    json = list(charToRaw(json_text(level, scenes, paste0(pages, ".png"))))
  )
  files <- paste0(pages[seq_along(contents)], ".", options$format)
  Map(write_whole, contents, options$output_dir, files)
  table_of(file = files, level = level)
}
