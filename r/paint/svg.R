# Writes a scene as SVG with real text. Boxes and rows carry data-name; links carry data-source
# and data-target. Stubs, and the boxes and rows of an overview, carry data-page.

svg_text <- function(scene) {
  svg_document(scene, c(
    svg_ground(scene), svg_lines(scene$lines, scene$arrows, scene$graph$links), svg_boxes(scene)
  ))
}

# Marks inherit the size and colour of plain text.
svg_document <- function(scene, content) {
  paste(collapse = "\n", c(
    sprintf(
      paste(
        '<svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s"',
        'viewBox="0 0 %1$s %2$s" font-family="%3$s" font-size="%4$g" fill="%5$s">'
      ),
      number_text(scene$width), number_text(scene$height), paste(font_families, collapse = ", "),
      text_styles$row$size, ink$text
    ),
    sprintf("<title>%s</title>", xml_escape(scene$title)),
    sprintf('<rect width="100%%" height="100%%" fill="%s"/>', ink$paper), content, "</svg>", ""
  ))
}

# Nothing where the value is the one that holds anyway.
svg_attribute <- function(name, value, usual) {
  text <- character(length(value))
  given <- which(value != usual)
  if (length(given) == 0) {
    return(text)
  }
  text[given] <- sprintf(if (is.numeric(value)) ' %s="%.7g"' else ' %s="%s"', name, value[given])
  text
}

svg_stroke <- function(colour, weight, dashed) {
  paste0(
    svg_attribute("stroke", colour, ""), svg_attribute("stroke-width", weight, 1),
    c("", ' stroke-dasharray="6 4"')[1 + dashed]
  )
}

xml_escape <- function(text) {
  if (length(text) == 0 || !any(grepl('[^ -~]|[&<>"]', text, perl = TRUE, useBytes = TRUE))) {
    return(as.character(text))
  }
  swaps <- c("&" = "&amp;", "<" = "&lt;", ">" = "&gt;", "\"" = "&quot;")
  text <- displayable(text)
  for (from in names(swaps)) {
    text <- gsub(from, swaps[[from]], text, fixed = TRUE)
  }
  text
}

svg_lines <- function(lines, arrows, links) {
  shape <- sprintf(
    '<path d="%s" fill="none"%s/><path d="M%s %sl%s %sv%sz" fill="%s"/>',
    path_data(lines), svg_stroke(lines$colour, lines$weight, lines$dashed),
    number_text(arrows$tip), number_text(arrows$y), number_text(arrows$base - arrows$tip),
    number_text(-arrows$half), number_text(2 * arrows$half), lines$colour
  )
  linked <- lines$link > 0
  links <- take(links, lines$link[linked])
  processes <- vapply(links$processes, paste, "", collapse = ", ")
  shape[linked] <- sprintf(
    paste0(
      '<g class="edge" data-source="%1$s" data-target="%2$s">',
      "<title>%1$s &#8594; %2$s%3$s</title>%4$s</g>"
    ),
    xml_escape(links$source), xml_escape(links$target),
    xml_escape(ifelse(nzchar(processes), sprintf(" (%s)", processes), "")), shape[linked]
  )
  shape[order_by(lines$colour == ink$back)]
}

svg_marks <- function(rects, texts) {
  c(svg_rects(rects), svg_texts(texts))
}

svg_place <- function(marks) {
  paste0(svg_attribute("x", round(marks$x, 1), 0), svg_attribute("y", round(marks$y, 1), 0))
}

svg_rects <- function(rects) {
  if (length(rects$x) == 0) {
    return(character())
  }
  sprintf(
    '<rect%s width="%s" height="%s"%s fill="%s"%s/>',
    svg_place(rects), number_text(rects$width), number_text(rects$height),
    svg_attribute("rx", rects$radius, 0), replace(rects$fill, is.na(rects$fill), "none"),
    svg_stroke(rects$stroke, rects$weight, rects$dashed)
  )
}

svg_texts <- function(texts) {
  if (length(texts$x) == 0) {
    return(character())
  }
  sprintf(
    "<text%s%s%s%s%s>%s</text>",
    svg_place(texts), svg_attribute("font-size", texts$size, text_styles$row$size),
    svg_attribute("fill", texts$colour, ink$text), c("", ' font-weight="bold"')[1 + texts$bold],
    c("", ' text-anchor="middle"', ' text-anchor="end"')[1 + 2 * texts$anchor],
    xml_escape(texts$text)
  )
}

# A row's group takes the place of its first mark within its box's group.
svg_boxes <- function(scene) {
  marks <- svg_marks(scene$rects, scene$texts)
  box <- c(scene$rects$box, scene$texts$box)
  row <- c(scene$rects$row, scene$texts$row)
  group <- function(class, table, owner, among) {
    inner <- join_groups(marks[among], owner[among], length(table$name), "")
    page <- sub("(.+)", ' data-page="\\1"', page_files(table, ".svg"))
    template <- '<g class="%1$s" data-name="%2$s"%4$s><title>%2$s</title>%3$s</g>'
    class <- sprintf("%s%s", class, c("", " stub")[1 + is_stub(table)])
    sprintf(template, class, xml_escape(table$name), inner, page)
  }
  first <- first_of(row)
  marks[first] <- group("row", scene$graph$rows, row, row > 0)
  kept <- row == 0 | seq_along(row) %in% first
  c(group("box", scene$graph$boxes, box, box > 0 & kept), marks[box == 0])
}
