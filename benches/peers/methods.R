# The R peers. Each takes the problem and an lapply-like function, and returns named vectors, or a
# function that computes them off the clock.

mean_of <- function(parts) Reduce(`+`, parts) / length(parts)

boot_counts <- function(problem, each) {
  job <- problem$job
  # What boot() and boot.array() run, without calling a statistic on each resample.
  indices <- boot:::index.array(job$rows, job$bags, "balanced", rep(1, job$rows), 0, NULL, NULL)
  list(counts = boot::freq.array(indices))
}

lm_diagnostics <- function(problem, each) {
  fit <- lm(problem$y ~ problem$x, weights = if (problem$job$weights) problem$weights)
  influence <- lm.influence(fit, do.coef = FALSE)
  list(leverage = influence$hat, cooks_distance = cooks.distance(fit, influence))
}

smooth_spline <- function(problem, each) {
  x <- problem$x[, 1]
  is_new <- problem$job$task == "predict"
  totals <- mean_of(each(seq_len(problem$job$bags), function(bag) {
    rows <- which(problem$counts[, bag] > 0)
    weights <- problem$counts[rows, bag] * problem$weights[rows]
    # R rescales x to the unit interval, and the weights to a mean of 1.
    lambda <- problem$job$lambda / diff(range(x[rows]))^3 / mean(weights)
    fit <- smooth.spline(x[rows], problem$y[rows], weights, lambda = lambda, keep.data = FALSE)
    if (is_new) return(predict(fit, problem$new_x[, 1])$y)
    knot <- pmax(findInterval(x[rows], fit$x), 1)
    leverage <- numeric(length(x))
    leverage[rows] <- fit$lev[knot] * weights / mean(weights) / fit$w[knot]
    cbind(predict(fit, x)$y, leverage)
  }))
  if (is_new) return(list(bagged_prediction = totals))
  list(bagged_fitted = totals[, 1], bagged_leverage = totals[, 2])
}

ranger_trees <- function(problem, each) {
  # This version of ranger bounds the size of a node that is split, not of a leaf.
  forest <- ranger::ranger(
    x = problem$x, y = problem$y, num.trees = problem$job$bags, mtry = ncol(problem$x),
    min.node.size = 2 * problem$job$min_leaf, oob.error = FALSE, verbose = FALSE, seed = 1,
    inbag = lapply(seq_len(problem$job$bags), function(bag) problem$counts[, bag]),
    num.threads = parallel::detectCores()
  )
  list(bagged_prediction = predict(forest, problem$new_x)$predictions)
}

# rpart regroups a factor's levels at every node, as we do. The factor is the last column.
rpart_trees <- function(problem, each) {
  job <- problem$job
  frame <- function(x) {
    x <- as.data.frame(x)
    x[[job$columns]] <- factor(x[[job$columns]], seq_len(job$levels) - 1)
    x
  }
  data <- cbind(frame(problem$x), y = problem$y)
  new <- frame(problem$new_x)
  control <- rpart::rpart.control(
    minsplit = 2 * job$min_leaf, minbucket = job$min_leaf, cp = 0, xval = 0, maxcompete = 0, maxsurrogate = 0
  )
  list(bagged_prediction = mean_of(each(seq_len(job$bags), function(bag) {
    rows <- rep(seq_len(job$rows), problem$counts[, bag])
    predict(rpart::rpart(y ~ ., data[rows, ], control = control, y = FALSE), new)
  })))
}

# The columns of cbind(1, x) in the order of a nested search, the intercept first.
search_order <- function(problem, counts, y, size) {
  rows <- counts > 0
  method <- if (problem$job$model == "backward") "backward" else "forward"
  leaps::regsubsets(
    problem$x[rows, ], y[rows], weights = (counts * problem$weights)[rows],
    method = method, nvmax = size
  )$vorder
}

subset_predictions <- function(problem, counts, y, columns, new_x) {
  roots <- sqrt(counts * problem$weights)
  chosen <- columns[-1] - 1
  fit <- .lm.fit(cbind(1, problem$x[, chosen, drop = FALSE]) * roots, y * roots)
  drop(cbind(1, new_x[, chosen, drop = FALSE]) %*% fit$coefficients)
}

selected_predictions <- function(problem, counts, y, new_x) {
  size <- problem$job$size
  columns <- search_order(problem, counts, y, size)[1:(size + 1)]
  subset_predictions(problem, counts, y, columns, new_x)
}

leaps_path <- function(problem, each) {
  bags <- seq_len(problem$job$bags)
  sizes <- seq_len(problem$job$columns)
  orders <- each(bags, function(bag) search_order(problem, problem$counts[, bag], problem$y, max(sizes)))
  function() {
    member <- function(bag) {
      roots <- sqrt(problem$counts[, bag] * problem$weights)
      fit <- .lm.fit(cbind(1, problem$x)[, orders[[bag]]] * roots, problem$y * roots)
      whitened <- backsolve(fit$qr, t(cbind(1, problem$new_x)[, orders[[bag]]]), max(sizes) + 1, transpose = TRUE)
      apply(whitened * fit$effects[1:nrow(whitened)], 2, cumsum)[-1, ]
    }
    list(path = mean_of(lapply(bags, member)))
  }
}

leaps_bag <- function(problem, each) {
  member <- function(bag) selected_predictions(problem, problem$counts[, bag], problem$y, problem$new_x)
  list(bagged_prediction = mean_of(each(seq_len(problem$job$bags), member)))
}

# Appendix B by refitting, for the first rows. Only the members that hold a row are refitted.
leaps_refits <- function(problem, each) {
  rows <- seq_len(problem$job$part)
  start <- Sys.time()
  members <- do.call(cbind, each(seq_len(problem$job$bags), function(bag) {
    selected_predictions(problem, problem$counts[, bag], problem$y, problem$x[rows, , drop = FALSE])
  }))
  once <- as.numeric(Sys.time() - start, units = "secs")
  leverage <- function(row) {
    edited <- function(y, keep) {
      values <- members[row, ]
      for (bag in which(problem$counts[row, ] > 0)) {
        counts <- problem$counts[, bag]
        counts[row] <- counts[row] * keep
        values[bag] <- selected_predictions(problem, counts, y, problem$x[row, , drop = FALSE])
      }
      mean(values)
    }
    jackknife <- edited(problem$y, 0)
    (mean(members[row, ]) - edited(replace(problem$y, row, jackknife), 1)) / (problem$y[row] - jackknife)
  }
  list(bagged_leverage = unlist(each(rows, leverage)), once = once)
}
