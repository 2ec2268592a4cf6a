# The site's form of SVG. It shows the same picture in a fifth of the bytes, by saying each name
# once. templates/site/assets/drawing.js gives rows and lines their names back, and site/svg.py
# makes links of boxes, containers and labels, which each stand on a line of their own.

is_for_site <- function(options) {
  startsWith(options$format, "site")
}

site_svg_text <- function(scene) {
  loose <- function(marks) take(marks, marks$box == 0 & marks$row == 0)
  svg_document(scene, c(
    svg_ground(scene), site_lines(scene), site_boxes(scene), site_labels(scene),
    svg_marks(loose(scene$rects), loose(scene$texts))
  ))
}

# Lines are grouped by look, and then by their processes. `data-ends` numbers a line's source and
# target among all boxes and then all rows, from 0.
site_lines <- function(scene) {
  lines <- scene$lines
  links <- scene$graph$links
  if (length(lines$x) == 0) {
    return(NULL)
  }
  rows <- inverse_of(order_by(as.numeric(scene$graph$rows$box)))
  rows <- c(0, length(scene$graph$boxes$name) + rows)
  end <- function(box, row) as.integer(ifelse(row > 0, rows[row + 1], box) - 1)
  ends <- c("", paste(end(links$from, links$from_row), end(links$to, links$to_row)))
  at <- lines$link + 1
  paths <- sprintf('<path d="%s"%s/>', path_data(lines), svg_attribute("data-ends", ends[at], ""))
  title <- c("", xml_escape(vapply(links$processes, paste, "", collapse = ", ")))[at]
  # Ways back come last, so that other lines never hide them.
  stroke <- svg_stroke(lines$colour, lines$weight, lines$dashed)
  look <- pair_rank(as.numeric(lines$colour == ink$back), dense_rank(stroke))
  bundle <- pair_rank(look, dense_rank(title))
  first <- first_of(bundle)
  paths <- join_groups(paths, bundle, length(first), "")
  titled <- nzchar(title[first])
  paths[titled] <- sprintf("<g><title>%s</title>%s</g>", title[first], paths)[titled]
  head <- take(c(lines["weight"], scene$arrows), first_of(look))
  id <- sprintf("a%s-%g", substring(head$colour, 2), 4 * head$weight)
  c(site_arrowheads(head, id)[!duplicated(id)], sprintf(
    '<g fill="none"%s marker-end="url(#%s)">%s</g>',
    stroke[first_of(look)], id, join_groups(paths, look[first], length(id), "")
  ))
}

# A line ends one unit inside its arrowhead.
site_arrowheads <- function(head, id) {
  sprintf(
    paste0(
      '<marker id="%1$s" markerUnits="userSpaceOnUse" orient="auto" overflow="visible">',
      '<path d="M%2$s 0L-1-%3$sV%3$sz" fill="%4$s"/></marker>'
    ),
    id, number_text(abs(head$tip - head$base) - 1), number_text(head$half), head$colour
  )
}

# A box's origin is where its text starts, so that most texts need no x.
site_boxes <- function(scene) {
  boxes <- scene$graph$boxes
  n <- length(boxes$name)
  left <- boxes$x + spacing$pad
  inside <- function(marks) {
    marks <- take(marks, marks$box > 0)
    marks[c("x", "y")] <- list(marks$x - left[marks$box], marks$y - boxes$y[marks$box])
    marks
  }
  rects <- inside(scene$rects)
  texts <- inside(scene$texts)
  own <- take(rects, rects$row == 0)
  said <- take(texts, texts$row == 0)
  shapes <- svg_rects(own)
  ground <- !duplicated(own$box)
  words <- site_words(said, boxes, n)
  sprintf(
    '<g class="box%s" data-name="%s"%s%s transform="translate(%s %s)">%s%s%s%s</g>',
    c("", " stub")[1 + is_stub(boxes)], xml_escape(boxes$name),
    svg_attribute("data-page", linked_files(boxes, ".svg"), ""),
    if (is.null(boxes[["holds"]])) "" else svg_attribute("data-holds", xml_escape(boxes$holds), ""),
    number_text(left), number_text(boxes$y), shapes[ground],
    site_rows(scene$graph, take(rects, rects$row > 0), take(texts, texts$row > 0)),
    join_groups(shapes[!ground], own$box[!ground], n, ""), words
  )
}

# A line of a box's list that names a process says which. The list follows the title and the place.
site_words <- function(texts, boxes, n) {
  words <- svg_texts(texts)
  for (box in which(lengths(boxes[["runs"]]) > 0)) {
    runs <- boxes$runs[[box]]
    at <- utils::tail(which(texts$box == box), length(runs))
    named <- svg_attribute("data-process", xml_escape(runs), "")
    words[at] <- paste0("<text", named, substring(words[at], nchar("<text") + 1))
  }
  join_groups(words, texts$box, n, "")
}

# For each box: the paper of all its rows, one path for their rules, and the rows. A row of one line
# whose name follows from its box's is only a text.
site_rows <- function(graph, rects, texts) {
  boxes <- graph$boxes
  rows <- graph$rows
  n <- length(boxes$name)
  count <- length(rows$name)
  if (count == 0) {
    return(character(n))
  }
  lit <- take(rects, !rects$fill %in% c(ink$paper, ink$rule))
  marks <- join_groups(svg_marks(lit, texts), c(lit$row, texts$row), count, "")
  page <- svg_attribute("data-page", page_files(rows, ".svg"), "")
  plain <- tabulate(c(lit$row, texts$row), count) == 1 & !nzchar(page) &
    rows$name == paste0(boxes$name[rows$box], ".", texts$text[match(seq_len(count), texts$row)])
  marks[!plain] <- sprintf('<g data-name="%s"%s>%s</g>', xml_escape(rows$name), page, marks)[!plain]
  sorted <- order_by(rows$box, rows$y)
  box <- rows$box[sorted]
  y <- rows$y[sorted] - boxes$y[box]
  first <- !duplicated(box)
  # The rules go to and fro, which takes the fewest numbers.
  right <- boxes$width - spacing$pad
  to <- ifelse(sequence(tabulate(box, n)) %% 2 == 1, right[box], -spacing$pad)
  start <- sprintf("M%g %g", -spacing$pad, y + 0.5)
  rules <- sprintf("%sH%g", ifelse(first, start, sprintf("m0 %g", c(0, diff(y)))), to)
  card <- box[first]
  text <- character(n)
  text[card] <- sprintf(
    paste0(
      '<path d="M%1$g %2$gH%3$gV%4$gq0 6-6 6H%5$gq-6 0-6-6z" fill="%6$s"/>',
      '<path d="%7$s" stroke="%8$s"/><g class="rows">%9$s</g>'
    ),
    -spacing$pad, y[first], right[card], boxes$height[card] - 6, 6 - spacing$pad, ink$paper,
    join_groups(rules, box, n, "")[card], ink$rule, join_groups(marks, rows$box, n, "")[card]
  )
  text
}

# A label that names one process says which.
site_labels <- function(scene) {
  if (length(scene$graph$labels$link) == 0) {
    return(NULL)
  }
  links <- take(scene$graph$links, scene$graph$labels$link)
  rects <- take(scene$rects, scene$rects$row < 0)
  texts <- take(scene$texts, scene$texts$row < 0)
  single <- lengths(links$processes) == 1 & nzchar(links$junction)
  process <- replace(xml_escape(links$label), !single, "")
  sprintf(
    '<g class="label"%s>%s</g>', svg_attribute("data-process", process, ""),
    join_groups(svg_marks(rects, texts), -c(rects$row, texts$row), length(single), "")
  )
}
