# Times one R peer: `Rscript run.R NAME FOLDER`, or prints versions with no arguments.

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) == 0) {
  packages <- c("boot", "leaps", "ranger", "rpart")
  versions <- vapply(packages, function(name) format(packageVersion(name)), "")
  cat("R ", format(getRversion()), ", ", paste(packages, versions, collapse = ", "), "\n", sep = "")
  quit()
}
script <- sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "methods.R"))

folder <- arguments[2]
job <- jsonlite::read_json(file.path(folder, "job.json"))

read <- function(name, what = "double", size = 8) {
  path <- file.path(folder, name)
  if (file.exists(path)) readBin(path, what, file.size(path) / size, endian = "little")
}
design <- function(name) {
  values <- read(name)
  if (length(values)) matrix(values, ncol = job$columns, dimnames = list(NULL, paste0("x", 1:job$columns)))
}
counts <- read("counts", "raw", 1)
problem <- list(
  job = job, x = design("features"), y = read("target"), new_x = design("new_features"),
  weights = if (job$weights) read("weights") else rep(1, job$rows),
  counts = if (length(counts)) matrix(as.integer(counts), job$rows)
)

forked <- job$forked
each <- if (forked) function(...) parallel::mclapply(..., mc.cores = parallel::detectCores()) else lapply
method <- get(arguments[1])

invisible(lapply(c("boot", "leaps", "rpart"), loadNamespace))
if (arguments[1] == "ranger_trees") invisible(loadNamespace("ranger"))
times <- estimates <- numeric()
while (length(times) < job$runs && sum(times) < job$patience) {
  start <- Sys.time()
  answer <- method(problem, each)
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  times <- c(times, seconds)
  # A method that does part of the rows says how long its work for all rows took.
  once <- if (is.list(answer) && !is.null(answer$once)) answer$once else 0
  estimates <- c(estimates, once + (seconds - once) * job$rows / job$part)
}
if (is.function(answer)) answer <- answer()
answer$once <- NULL
if (!is.null(answer$counts)) {
  answer <- with(answer, list(moments = c(mean(counts), mean(counts^2), mean(counts == 0))))
}
for (name in names(answer)) {
  writeBin(as.double(answer[[name]]), file.path(folder, "answer", name), endian = "little")
}
setting <- if (forked) "forked" else ""
cat(jsonlite::toJSON(list(seconds = min(estimates), spent = sum(times), setting = setting), auto_unbox = TRUE, digits = NA))
