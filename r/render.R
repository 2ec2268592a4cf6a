# The one entry: flows in, files out. docs/draw/pictures.md describes the arguments.

# These put all pages of a level in one file.
one_file_formats <- c("json", "pdf", "drawio", "mermaid")
# Two files for each page, from one layout. "site" is the site's form of SVG.
paired_formats <- c("svg+png", "site+png")

render_lineage <- function(flows, options) {
  # Compiling these functions takes longer than running them.
  jit <- compiler::enableJIT(0)
  on.exit(compiler::enableJIT(jit))
  with_ruler(function(ruler) {
    tasks <- plan_tasks(flows, options, renderer_edition(), ruler)
    update_folder(native_path(options$output_dir), tasks, function(task) draw_task(task, ruler))
    column <- function(name) vapply(tasks, `[[`, "", name)
    data.frame(file = column("file"), level = column("level"), stringsAsFactors = FALSE)
  })
}

with_ruler <- function(use) {
  scratch <- tempfile(fileext = ".png")
  on.exit(unlink(scratch))
  with_canvas(scratch, 100, 100, 1, function() use(new_ruler()))
}

# A task is all that is needed to draw one file. Its `plan` is a digest of that, so a file whose
# plan has not changed need not be laid out or painted again. With no `edition`, it has none.
plan_tasks <- function(flows, options, edition, ruler) {
  options <- read_options(options)
  lineage <- index_lineage(flows, options$groups, "process" %in% options$levels)
  lineage$nodes <- with_tags(lineage$nodes, options$tagged)
  # A page has its own marks, and need not be drawn again when others change.
  options$tagged <- NULL
  chosen <- if ("process" %in% options$levels) chosen_runners(lineage$stated, options)
  needs_flows <- length(chosen) == 0 || length(options$levels) > 1
  selected <- if (needs_flows) select_flows(lineage, options)
  colours <- assign_colours(lineage$places)
  left_out <- if (needs_flows) describe_exclusion(lineage, selected, options)
  graph_at <- function(level) {
    graph <- if (level == "process" && length(chosen) > 0) {
      runner_graph(lineage$stated, chosen, options)
    } else if (level == "process") {
      process_graph(lineage, selected, colours, options)
    } else {
      level_graph(lineage$nodes, selected, level, colours, options)
    }
    graph$left_out <- c(graph$left_out, left_out)
    measure_graph(say_place_once(note_hubs(graph, options)), ruler)
  }
  tasks <- lapply(options$levels, function(level) {
    stem <- file_stem(level, options)
    pages <- if (level == "drill") {
      scene <- drill_scene(lineage, selected, colours, left_out, ruler, options)
      list(list(file = stem, scene = scene))
    } else if (options$fit == "slide") {
      list(slide_page(graph_at, level, stem, ruler, options))
    } else if (options$format == "mermaid") {
      # Mermaid does its own layout.
      list(list(file = stem, scene = list(graph = graph_at(level))))
    } else {
      graph_pages(graph_at(level), stem, ruler, options)
    }
    if (options$front_only) pages <- pages[1]
    files <- if (options$format %in% one_file_formats) list(pages) else lapply(pages, list)
    unlist(lapply(files, file_tasks, level, options, edition), recursive = FALSE)
  })
  unlist(tasks, recursive = FALSE)
}

file_tasks <- function(pages, level, options, edition) {
  look <- options[setdiff(names(options), c("level", "levels", "output_dir", "front_only"))]
  plan <- if (!is.null(edition)) digest_of(list(edition, look, pages))
  lapply(strsplit(options$format, "+", fixed = TRUE)[[1]], function(format) {
    extension <- switch(format, mermaid = "mmd", site = "svg", format)
    list(
      file = paste0(pages[[1]]$file, ".", extension), format = format,
      level = level, pages = pages, options = options, plan = plan
    )
  })
}

# Changes with this code and with R, either of which may change a picture.
renderer_edition <- function() {
  home <- environment(renderer_edition)
  definitions <- mget(sort(ls(home), method = "radix"), home)
  parts <- lapply(definitions, function(x) if (is.function(x)) list(formals(x), body(x)) else x)
  digest_of(list(R.version.string, parts))
}

digest_of <- function(value) {
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(serialize(value, NULL, xdr = FALSE, version = 2), file)
  unname(tools::md5sum(file))
}

# `value`, unless a process that shares the folder LINEAGE_LAYOUTS has made it from these inputs.
# The site is drawn last, and so need not `keep` it.
shared <- function(inputs, value, keep) {
  folder <- Sys.getenv("LINEAGE_LAYOUTS")
  if (!nzchar(folder)) {
    return(value)
  }
  file <- paste0(folder, "/", digest_of(inputs))
  if (file.exists(file)) {
    return(readRDS(file))
  }
  if (keep) {
    draft <- paste0(file, "-", Sys.getpid())
    saveRDS(value, draft, compress = FALSE)
    file.rename(draft, file)
  }
  value
}

read_options <- function(given) {
  text <- c("level", paste0("focus_", name_parts), "direction", "process", "format")
  optional <- c("exclude", "fit", "groups", "focus_group", "tag", "tagged")
  first <- function(value) c(as.character(value), "")[1]
  options <- as.list(as_utf8(vapply(given[c(text, optional)], first, "")))
  names(options) <- c(text, optional)
  levels <- unique(trimws(strsplit(options$level, ",", fixed = TRUE)[[1]]))
  options$levels <- if (identical(levels, "all")) setdiff(names(level_parts), "schema") else levels
  check_choice("level", options$levels, c(names(level_parts), "process", "drill"))
  if (nzchar(options$fit)) check_choice("fit", options$fit, "slide")
  side <- rep(as.integer(as.character(given$max_side)), 2)
  if (options$fit == "slide") side <- c(1920L, 1080L)
  check_choice("direction", options$direction, c("up", "down", "both"))
  check_choice("format", options$format, c("png", "svg", one_file_formats, paired_formats, "site"))
  c(options, list(
    depth = as.integer(as.character(given$depth)),
    max_side = side[1], max_height = side[2],
    all_lines = any(as.character(given$all_lines) %in% c("1", "TRUE")),
    front_only = identical(given$front_only, "1"),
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

page_scene <- function(page, ruler, options) {
  if (!is.null(page[["estate"]])) {
    return(map_scene(page$estate, ruler, options))
  }
  if (!is.null(page[["scene"]])) {
    return(page$scene)
  }
  graph <- if (!is.null(page$heading)) {
    shared(page, lay_out(page), !is_for_site(options))
  } else if (is_for_site(options) && page$level == "column") {
    # A site has a picture for each table, so these get less of a search, as pages do.
    lay_out(page, 3)
  } else {
    lay_out(page)
  }
  build_scene(graph, ruler, options)
}

draw_task <- function(task, ruler) {
  scenes <- lapply(task$pages, page_scene, ruler, task$options)
  files <- vapply(task$pages, `[[`, "", "file")
  bytes <- switch(task$format,
    png = png_bytes(scenes[[1]]),
    svg = charToRaw(svg_text(scenes[[1]])),
    site = charToRaw(site_svg_text(scenes[[1]])),
    json = charToRaw(json_text(task$level, scenes, paste0(files, ".png"))),
    pdf = pdf_bytes(scenes, files),
    drawio = charToRaw(drawio_text(scenes, files)),
    mermaid = charToRaw(mermaid_text(scenes[[1]]$graph, task$options))
  )
  write_whole(bytes, task$options$output_dir, task$file)
}
