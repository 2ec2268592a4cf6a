# Writes a scene as SVG with real text. Boxes and rows carry data-name; links carry data-source
# and data-target. Stubs, and the boxes and rows of an overview, carry data-page.

svg_text <- function(scene) {
  paste(collapse = "\n", c(
    sprintf(
      paste(
        '<svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s"',
        'viewBox="0 0 %1$s %2$s" font-family="%3$s">'
      ),
      number_text(scene$width), number_text(scene$height), paste(font_families, collapse = ", ")
    ),
    sprintf("<title>%s</title>", xml_escape(scene$title)),
    sprintf('<rect width="100%%" height="100%%" fill="%s"/>', ink$paper),
    svg_ground(scene),
    svg_lines(scene$lines, scene$arrows, scene$graph$links),
    svg_boxes(scene), "</svg>", ""
  ))
}

number_text <- function(x) {
  sprintf("%.7g", round(x, 1))
}

xml_escape <- function(text) {
  swaps <- c("&" = "&amp;", "<" = "&lt;", ">" = "&gt;", "\"" = "&quot;")
  text <- displayable(text)
  for (from in names(swaps)) {
    text <- gsub(from, swaps[[from]], text, fixed = TRUE)
  }
  text
}

svg_lines <- function(lines, arrows, links) {
  n <- length(lines$x)
  points <- sprintf("%s,%s", number_text(c(0, unlist(lines$x))), number_text(c(0, unlist(lines$y))))
  shape <- sprintf(
    paste0(
      '<polyline points="%1$s" fill="none" stroke="%2$s" stroke-width="%3$g"%4$s/>',
      '<path d="M%5$s,%6$sL%7$s,%8$sV%9$sZ" fill="%2$s"/>'
    ),
    join_groups(points[-1], rep(seq_len(n), lengths(lines$x)), n, " "), lines$colour, lines$weight,
    c("", ' stroke-dasharray="6 4"')[1 + lines$dashed], number_text(arrows$tip),
    number_text(arrows$y), number_text(arrows$base), number_text(arrows$y - arrows$half),
    number_text(arrows$y + arrows$half)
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
  paint <- function(colour) ifelse(is.na(colour), "none", colour)
  c(
    sprintf(
      paste(
        '<rect x="%s" y="%s" width="%s" height="%s" rx="%g"',
        'fill="%s" stroke="%s" stroke-width="%g"%s/>'
      ),
      number_text(rects$x), number_text(rects$y), number_text(rects$width),
      number_text(rects$height), rects$radius, paint(rects$fill), paint(rects$stroke),
      rects$weight, c("", ' stroke-dasharray="6 4"')[1 + rects$dashed]
    ),
    sprintf(
      '<text x="%s" y="%s" font-size="%g" fill="%s"%s%s>%s</text>',
      number_text(texts$x), number_text(texts$y), texts$size, texts$colour,
      ifelse(texts$bold, ' font-weight="bold"', ""),
      c("", ' text-anchor="middle"', ' text-anchor="end"')[1 + 2 * texts$anchor],
      xml_escape(texts$text)
    )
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
