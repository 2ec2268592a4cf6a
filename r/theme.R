# Colours, fonts and sizes. Lengths are pixels at zoom 1.

# From the colour-blind-safe sets of Okabe and Ito, and of Paul Tol. The first group, whose
# colours differ most, is used up first.
box_palette <- list(
  c("#0072B2", "#E69F00", "#009E73", "#CC79A7"),
  c("#332288", "#999933", "#56B4E9", "#882255"),
  c("#117733", "#DDCC77", "#AA4499", "#777777")
)

ink <- list(
  text = "#1B2430", muted = "#4F5B6B", line = "#66768A", back = "#D55E00", rule = "#E3E7EC",
  label = "#B9C2CE", focus = "#1B2430", highlight = "#FFE98A", paper = "#FFFFFF",
  added = "#00875F", removed = "#C1272D", order = "#5B3CC4"
)

font_families <- c("Open Sans", "DejaVu Sans", "Noto Sans CJK SC", "sans-serif")

text_styles <- list(
  heading = list(size = 22, leading = 30, bold = TRUE, colour = "text"),
  caption = list(size = 13, leading = 19, bold = FALSE, colour = "muted"),
  title = list(size = 14, leading = 19, bold = TRUE, colour = "text"),
  row = list(size = 12, leading = 16, bold = FALSE, colour = "text"),
  small = list(size = 12, leading = 16, bold = FALSE, colour = "muted")
)

spacing <- list(
  margin = 32, pad = 12, box_pad = 9, row_pad = 1, box_gap = 18, lane_gap = 12, part_gap = 28,
  box_text = 280, label_text = 170, note_text = 230, arrow = 9, lead = 14, loop = 44,
  page_text = 150, chip = 24, chip_text = 400, beside_chip = 700
)

# How each kind of box differs from a table. `tint` is the strength of its fill.
box_looks <- list(
  kind = c(
    "table", "view", "file", "model", "report", "process", "step", "job", "package", "pipeline"
  ),
  radius = c(6, 16, 0, 6, 0, 16, 4, 0, 0, 0),
  tint = c(0.2, 0.07, 0.02, 0.2, 0.45, 0.2, 0.07, 0.35, 0.35, 0.35),
  weight = c(2, 1.25, 1.25, 4, 2, 2, 1.25, 3, 3, 3)
)

# Each system (or database, in a store of one system) takes the first free colour from its hash
# on, so a new one seldom changes the colours of the others.
assign_colours <- function(places) {
  by <- if (length(unique(places$system)) > 1) "system" else "database"
  key <- unique(places[[by]])
  key <- key[order_by(key)]
  hash <- hash_text(key)
  colour <- character(length(key))
  taken <- character()
  palette <- matrix(unlist(box_palette), ncol = length(box_palette))
  for (i in seq_along(key)) {
    wishes <- c(palette[(hash[i] + seq_len(nrow(palette))) %% nrow(palette) + 1, ])
    colour[i] <- wishes[!wishes %in% taken][1]
    taken <- if (length(taken) + 1 < length(wishes)) c(taken, colour[i]) else character()
  }
  list(by = by, key = key, colour = colour)
}

looks_of <- function(kind) {
  take(box_looks, match(kind, box_looks$kind, nomatch = 1))
}

tint <- function(colour, strength) {
  mixed <- round(255 - (255 - grDevices::col2rgb(colour)) * rep(strength, each = 3))
  sprintf("#%06X", as.integer(c(65536, 256, 1) %*% mixed))
}
