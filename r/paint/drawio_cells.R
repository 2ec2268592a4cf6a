# The cells of a draw.io file: their styles and geometry, and those that are lines.

# Cell "1" is the page.
drawio_id <- function(part) {
  ifelse(part > 0, sprintf("p%d", as.integer(part)), "1")
}

drawio_vertices <- function(prefix, value, style, parent, geometry) {
  sprintf(
    '<mxCell id="%s%d" value="%s" style="%s" vertex="1" parent="%s">%s</mxCell>',
    prefix, seq_along(geometry), value, style, parent, geometry
  )
}

drawio_geometry <- function(area) {
  sprintf(
    '<mxGeometry x="%s" y="%s" width="%s" height="%s" as="geometry"/>',
    number_text(area$x), number_text(area$y), number_text(area$width), number_text(area$height)
  )
}

relative_to <- function(areas, parts, parent) {
  areas$x <- areas$x - c(0, parts$x)[parent + 1]
  areas$y <- areas$y - c(0, parts$y)[parent + 1]
  areas
}

text_areas <- function(blocks) {
  blocks$x <- blocks$x - blocks$anchor * blocks$width
  blocks
}

drawio_rect <- function(rects) {
  paint <- function(colour) ifelse(is.na(colour), "none", colour)
  sprintf(
    "rounded=%d;absoluteArcSize=1;arcSize=%g;fillColor=%s;strokeColor=%s;strokeWidth=%g;dashed=%d;",
    rects$radius > 0, 2 * rects$radius, paint(rects$fill), paint(rects$stroke), rects$weight,
    rects$dashed
  )
}

# Helvetica, which draw.io has everywhere, is narrower than the font that sized the boxes.
drawio_font <- function(blocks, vertical = "top") {
  sprintf(
    "html=0;fontSize=%g;fontStyle=%d;fontColor=%s;align=%s;verticalAlign=%s;spacing=0;",
    blocks$size, blocks$bold, blocks$colour, c("left", "center", "right")[1 + 2 * blocks$anchor],
    vertical
  )
}

# draw.io puts 5 px above a label that is aligned to the top.
drawio_words <- function(blocks) {
  sprintf("text;%sspacingTop=-5;", drawio_font(blocks))
}

drawio_stroke <- function(lines) {
  sprintf(
    "html=0;rounded=1;endArrow=block;endSize=5;strokeColor=%s;strokeWidth=%g;dashed=%d;",
    lines$colour, lines$weight, lines$dashed
  )
}

# Each link's corners. A curve's many points would be a chore to edit, and draw.io rounds the rest.
drawio_routes <- function(graph) {
  points <- graph$points
  lapply(members_of(points$link, length(graph$links$from)), function(i) {
    take(points[c("x", "y")], i[corners_of(points$x[i], points$y[i])])
  })
}

# Ramer, Douglas and Peucker's way to thin a line, here to within 2 px.
corners_of <- function(x, y, from = 1, to = length(x)) {
  i <- from:to
  off <- distance_off(x[i], y[i], list(x = x[from], y = y[from]), list(x = x[to], y = y[to]))
  if (max(off) <= 2) {
    return(c(from, to))
  }
  farthest <- i[which.max(off)]
  c(corners_of(x, y, from, farthest), corners_of(x, y, farthest, to)[-1])
}

# From points to segments.
distance_off <- function(x, y, from, to) {
  right <- to$x - from$x
  down <- to$y - from$y
  along <- clamp(((x - from$x) * right + (y - from$y) * down) / pmax(right^2 + down^2, 1e-9), 0, 1)
  sqrt((x - from$x - along * right)^2 + (y - from$y - along * down)^2)
}

drawio_links <- function(scene, parts, routes) {
  graph <- scene$graph
  links <- graph$links
  link <- seq_along(routes)
  source <- part_of(graph, links$from, links$from_row)
  target <- part_of(graph, links$to, links$to_row)
  port <- function(name, part, pick) {
    at <- function(axis) vapply(routes, function(one) pick(one[[axis]], 1), 0) - parts[[axis]][part]
    sprintf(
      "%1$sX=%2$.4f;%1$sY=%3$.4f;%1$sPerimeter=0;",
      name, at("x") / parts$width[part], at("y") / parts$height[part]
    )
  }
  waypoints <- vapply(routes, function(one) {
    points <- sprintf('<mxPoint x="%s" y="%s"/>', number_text(one$x), number_text(one$y))
    paste(points[-c(1, length(points))], collapse = "")
  }, "")
  sprintf(
    paste0(
      '<UserObject id="e%d" label="" processes="%s">',
      '<mxCell style="%s%s%s" edge="1" parent="1" source="%s" target="%s">',
      '<mxGeometry relative="1" as="geometry"><Array as="points">%s</Array></mxGeometry>',
      "</mxCell></UserObject>"
    ),
    link, xml_escape(vapply(links$processes, paste, "", collapse = ", ")),
    drawio_stroke(take(scene$lines, match(link, scene$lines$link))),
    port("exit", source, utils::head), port("entry", target, utils::tail),
    drawio_id(source), drawio_id(target), waypoints
  )
}

# The lines of the legend.
drawio_keys <- function(scene) {
  key <- scene$lines$link == 0
  lines <- take(scene$lines, key)
  y <- number_text(scene$arrows$y[key])
  sprintf(
    paste0(
      '<mxCell id="key%d" style="%s" edge="1" parent="1"><mxGeometry relative="1" as="geometry">',
      '<mxPoint x="%s" y="%s" as="sourcePoint"/><mxPoint x="%s" y="%s" as="targetPoint"/>',
      "</mxGeometry></mxCell>"
    ),
    seq_along(y), drawio_stroke(lines), number_text(vapply(lines$x, `[`, 0, 1)), y,
    number_text(scene$arrows$tip[key]), y
  )
}
