# Writes a graph as a Mermaid flowchart. Containers and cards are subgraphs.

# The default maxEdges and maxTextSize of Mermaid 10 and 11. A diagram cannot raise them itself.
mermaid_limits <- list(edges = 500, characters = 50000)

mermaid_text <- function(graph, options) {
  edges <- mermaid_edges(graph)
  notes <- c(mermaid_left_out(graph), mermaid_tag_key(graph, options))
  lines <- c(mermaid_nodes(graph), notes, edges, mermaid_colours(graph))
  text <- paste0("flowchart LR\n", paste0("  ", lines, "\n", collapse = ""))
  # JavaScript counts UTF-16 units.
  size <- nchar(text) + sum(utf8ToInt(text) > 0xffff)
  if (length(edges) <= mermaid_limits$edges && size <= mermaid_limits$characters) {
    return(text)
  }
  paste0(
    "%% Too large for Mermaid's default limits of ", count_of(mermaid_limits$edges, "edge"),
    " and ", count_of(mermaid_limits$characters, "character"), ".\n%% It has ",
    count_of(length(edges), "edge"), " and ", count_of(size, "character"),
    ". Draw less with --focus, or raise maxEdges and maxTextSize.\n", text
  )
}

# All that Mermaid could take for its own syntax, HTML, Markdown or mathematics becomes an entity
# code. That includes "direction TB", which it obeys even in quotes.
mermaid_escape <- function(text) {
  odd <- paste(
    "[!\"#$%&*+:;<=>@\\[\\\\\\]^`{|}~]", "(?<![A-Za-z0-9])_", "_(?![A-Za-z0-9])", "^[ -]",
    "[.)](?= |$)", "(?<=[Ww]{3})[.]", "(?<=direction)[^A-Za-z0-9_]",
    sep = "|"
  )
  text <- displayable(as.character(text))
  found <- gregexpr(odd, text, perl = TRUE)
  regmatches(text, found) <- lapply(regmatches(text, found), function(signs) {
    sprintf("#%d;", vapply(signs, utf8ToInt, 0L))
  })
  replace(text, !nzchar(text), "#32;")
}

mermaid_id <- function(box, row = 0 * box) {
  sprintf("%s%d", c("b", "r")[1 + (row > 0)], as.integer(ifelse(row > 0, row, box)))
}

# Each box's lines of text, whole. There is no legend, so a box says what its colour and look would.
mermaid_words <- function(graph) {
  boxes <- graph$boxes
  told <- graph$level %in% c("table", "column") && is.null(graph[["place"]])
  place <- ifelse(told & !nzchar(boxes$place), boxes$key, boxes$place)
  kind <- ifelse(boxes$kind %in% c("view", "file", "model", "report"), boxes$kind, "")
  inside <- ifelse(boxes$inside > 0, paste(count_of(boxes$inside, "flow"), "within"), "")
  twice <- boxes$title %in% boxes$title[duplicated(boxes$title)]
  called <- ifelse(twice, boxes$name, boxes$title)
  title <- signed_titles(boxes)
  lapply(seq_along(boxes$name), function(i) {
    hubs <- sprintf("also from %s", called[match(boxes$also_from[[i]], boxes$name)])
    notes <- c(kind[i], place[i], boxes$listed[[i]], inside[i], hubs)
    c(title[i], notes[nzchar(notes)])
  })
}

# A sign after a title stands for the mark of tagged data.
signed_titles <- function(table) {
  signs <- c("", paste0(" ", intToUtf8(tag_states$sign, TRUE)))
  paste0(table$title, signs[1 + table$tagged])
}

mermaid_tag_key <- function(graph, options) {
  words <- paste(intToUtf8(tag_states$sign, TRUE), tag_words(options))[shown_tags(graph)]
  if (length(words) > 0) sprintf('tags>"%s"]', paste(mermaid_escape(words), collapse = "<br>"))
}

mermaid_left_out <- function(graph) {
  said <- as.character(if (is_overview(graph)) graph$caption else graph$left_out)
  sprintf('note>"%s"]', mermaid_escape(said[nzchar(said)]))
}

mermaid_nodes <- function(graph) {
  boxes <- graph$boxes
  rows <- graph$rows
  n <- length(boxes$name)
  id <- mermaid_id(seq_len(n))
  words <- mermaid_words(graph)
  label <- function(separator) {
    join_groups(mermaid_escape(unlist(words)), rep(seq_len(n), lengths(words)), n, separator)
  }
  nodes <- as.list(sprintf('%s("%s")', id, label("<br>")))
  columns <- sprintf('r%d["%s"]', seq_along(rows$box), mermaid_escape(signed_titles(rows)))
  held <- lapply(members_of(rows$box, n), function(i) columns[i])
  card <- lengths(held) > 0
  # Mermaid leaves room for only one line above a subgraph.
  nodes[card] <- Map(mermaid_subgraph, id[card], label(", ")[card], held[card])
  containers <- graph$containers
  container_in <- holders(containers, graph)
  box_in <- holders(boxes, graph)
  members <- function(holder) {
    inner <- lapply(which(container_in == holder), function(i) {
      mermaid_subgraph(paste0("c", i), mermaid_escape(containers$title[i]), members(i))
    })
    unlist(c(inner, nodes[box_in == holder]))
  }
  members(0)
}

mermaid_subgraph <- function(id, label, lines) {
  c(sprintf('subgraph %s["%s"]', id, label), sprintf("  %s", lines), "end")
}

mermaid_edges <- function(graph) {
  links <- graph$links
  label <- sprintf('|"%s"|', mermaid_escape(links$label))
  label[!nzchar(links$label) | has_cards(graph)] <- ""
  sprintf(
    "%s %s%s %s", mermaid_id(links$from, links$from_row),
    ifelse(is_ordered(links), "==>", c("-.->", "-->")[1 + links$direct]),
    label, mermaid_id(links$to, links$to_row)
  )
}

# The text's colour is set too, or a dark theme would write in white on these pale fills.
mermaid_colours <- function(graph) {
  boxes <- graph$boxes
  containers <- graph$containers
  look <- function(fill, stroke) sprintf("fill:%s,stroke:%s,color:%s", fill, stroke, ink$text)
  shaded <- function(table, strength) {
    if (length(table$name) > 0) {
      look(ifelse(table$focus, ink$highlight, tint(table$colour, strength)), table$colour)
    }
  }
  looks <- c(
    shaded(containers, 0.06), shaded(boxes, 0.2),
    look(ifelse(graph$rows$focus, ink$highlight, ink$paper), ink$label)
  )
  id <- c(
    sprintf("c%d", seq_along(containers$name)), mermaid_id(seq_along(boxes$name)),
    sprintf("r%d", seq_along(graph$rows$name))
  )
  kinds <- unique(looks)
  members <- join_groups(id, match(looks, kinds), length(kinds), ",")
  recolour <- function(chosen, colour) {
    edges <- paste(which(as.logical(chosen)) - 1L, collapse = ",")
    if (any(chosen)) sprintf("linkStyle %s stroke:%s", edges, colour)
  }
  c(
    sprintf("classDef k%d %s", seq_along(kinds), kinds),
    sprintf("class %s k%d", members, seq_along(kinds)),
    recolour(graph$links$added, ink$added), recolour(graph$links$removed, ink$removed)
  )
}
