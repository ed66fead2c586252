POSITIVE <- "#D55E00"
NEGATIVE <- "#0072B2"

#' Plot a gene's neighbourhood, or a contrast
#'
#' For a model, the gene is in the middle and its neighbours lie in rings. An edge's width is its absolute
#' partial correlation, and its colour the sign. For a contrast, each gene's differential connection is set
#' against its differential expression. Genes are labelled by symbol where the annotation has them.
#'
#' @param x A result of [fitGGM()], [selectGraph()] or [contrastTest()].
#' @param gene A name, symbol or position; by default the gene with the most edges.
#' @param ... For a model, `radius` (the number of rings) and `max_nodes` (the most genes to draw). For a
#'   contrast, arguments of [plot.default()].
#' @param label The column of the annotation to label genes with, or `"name"`.
#' @param main The title.
#' @param n How many of the top genes to label.
#' @param p.value Colour the genes whose connection has an adjusted p-value of at most this.
#' @return A data.frame of the labelled genes, with their `x`, `y` and `label`, invisibly.
#' @examples
#' x <- simulateGGM(30, 100, seed = 1)$data
#' plot(fitGGM(x), "V01", radius = 2)
#' @export
plot.GGMGraph <- function(x, gene = NULL, ..., label = NULL, main = NULL) {
  name <- genesForPython(x, gene)
  if (!is.null(gene) && length(name) != 1) stopInput("gene must be one gene.")
  layout <- callPython("neighborhood_layout", list(
    result = savedForPython(x), name = name[[1]], options = optionsForPython(label = label, ...)
  ))
  nodes <- layout$nodes
  margins <- graphics::par(mar = c(1, 0.5, 2.5, 0.5), xpd = NA)
  on.exit(graphics::par(margins))
  graphics::plot.new()
  # Leave room beyond the outer ring for its labels.
  room <- min(max(graphics::strwidth(nodes$label, "inches", cex = 0.75)) / min(graphics::par("pin")), 0.3)
  reach <- c(-1, 1) * 1.05 / (1 - 2 * room)
  graphics::plot.window(reach, reach, asp = 1, xaxs = "i", yaxs = "i")
  drawEdges(layout$edges, nodes)
  drawNodes(nodes)
  graphics::title(if (is.null(main)) paste("Neighbourhood of", nodes$label[1]) else main)
  if (layout$omitted) graphics::legend("bottomright", paste(layout$omitted, "more not drawn"), bty = "n", cex = 0.7)
  if (is(x, "GGM")) {
    graphics::legend("bottomleft", c("positive", "negative"),
      col = c(POSITIVE, NEGATIVE), lwd = 2, bty = "n", cex = 0.7, title = "partial correlation"
    )
  }
  invisible(nodes)
}

# Edges that are not spokes are paler, and bend so that they do not pass for spokes.
drawEdges <- function(edges, nodes) {
  places <- complex(real = nodes$x, imaginary = nodes$y)
  along <- seq(0, 1, length.out = 20)
  values <- edges$partial_correlation # NA for a graph that is not fitted
  colours <- ifelse(is.na(values), "grey40", ifelse(values > 0, POSITIVE, NEGATIVE))
  widths <- ifelse(is.na(values), 1.5, 0.5 + 7 * abs(values))
  for (edge in order(edges$spoke)) {
    ends <- places[c(edges$first[edge], edges$second[edge]) + 1]
    bend <- if (edges$spoke[edge]) 0 else 0.15i * diff(ends) * if (Im(Conj(ends[1]) * ends[2]) < 0) -1 else 1
    colour <- grDevices::adjustcolor(colours[edge], if (edges$spoke[edge]) 1 else 0.45)
    curve <- ends[1] + along * diff(ends) + 4 * along * (1 - along) * bend
    graphics::lines(Re(curve), Im(curve), col = colour, lwd = widths[edge])
  }
}

# Labels point away from the centre, where each has a wedge to itself, and lie on white where edges pass.
drawNodes <- function(nodes) {
  centre <- nodes$ring == 0
  places <- complex(real = nodes$x, imaginary = nodes$y)
  height <- graphics::strheight("M", cex = 0.75)
  widths <- graphics::strwidth(nodes$label, cex = 0.75)
  outward <- ifelse(centre, 1, places / Mod(places))
  starts <- ifelse(centre, 2i * height - widths / 2, places + height * outward)
  for (node in seq_along(places)) {
    corners <- complex(real = c(0, 1, 1, 0) * widths[node], imaginary = c(-0.8, -0.8, 0.8, 0.8) * height)
    box <- starts[node] + corners * outward[node]
    graphics::polygon(Re(box), Im(box), col = grDevices::adjustcolor("white", 0.85), border = NA)
    left <- Re(outward[node]) < -1e-9
    graphics::text(Re(starts[node]), Im(starts[node]), nodes$label[node],
      srt = Arg(outward[node]) * 180 / pi + 180 * left, adj = c(left, 0.5), cex = 0.75
    )
  }
  graphics::points(nodes$x, nodes$y, pch = 21, bg = ifelse(centre, "grey20", "white"), cex = 1.1 + 0.6 * centre)
}

#' @rdname plot.GGMGraph
#' @export
plot.GGMContrast <- function(x, n = 8, p.value = 0.05, ..., label = NULL) {
  table <- x$table
  found <- table$connection_q_value <= p.value
  usual <- list(
    x = quote(table$expression_t), y = quote(table$connection_t), pch = 16, cex = 0.5, col = "grey65",
    xlab = "differential expression (t)", ylab = "differential connection (t)"
  )
  do.call(graphics::plot.default, utils::modifyList(usual, list(...)))
  graphics::abline(h = 0, v = 0, col = "grey40", lty = 3)
  graphics::points(table$expression_t[found], table$connection_t[found], pch = 16, cex = 0.6, col = POSITIVE)
  graphics::legend("topleft", paste("adjusted p <=", p.value), pch = 16, col = POSITIVE, bty = "n", cex = 0.8)
  genes <- rownames(topGenes(x, n))
  labels <- callPython("labels", list(graph = savedForPython(x$graph), genes = textForPython(genes), label = label))
  rows <- table[genes, ]
  top <- data.frame(name = genes, label = textFromPython(labels), x = rows$expression_t, y = rows$connection_t)
  drawLabels(top)
  invisible(top)
}

# Each label goes on the first side of its point where it meets no earlier label, or else is left out.
drawLabels <- function(points) {
  height <- 1.3 * graphics::strheight("M", cex = 0.7)
  placed <- data.frame(x = numeric(), y = numeric(), width = numeric())
  for (row in seq_len(nrow(points))) {
    width <- graphics::strwidth(paste0(points$label[row], "M"), cex = 0.7)
    inward <- if (points$x[row] > mean(graphics::par("usr")[1:2])) -1 else 1
    x <- points$x[row] + c(inward, -inward, 0, 0) * width / 2
    y <- points$y[row] + c(0, 0, 1, -1) * height
    clash <- function(x, y) any(abs(placed$x - x) < (placed$width + width) / 2 & abs(placed$y - y) < height)
    side <- match(FALSE, mapply(clash, x, y))
    if (is.na(side)) next
    graphics::text(x[side], y[side], points$label[row], cex = 0.7, xpd = NA)
    placed[nrow(placed) + 1, ] <- c(x[side], y[side], width)
  }
}
