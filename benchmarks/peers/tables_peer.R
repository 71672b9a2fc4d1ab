# Rscript tables_peer.R covariance|sample|lm|summarise INPUT OUTPUT
library(data.table)
arguments <- commandArgs(TRUE)
setDTthreads(2)
rows <- fread(arguments[2])
result <- switch(arguments[1],
  covariance = {  # crossprod is several times as fast as cov.
    rows <- as.matrix(rows)
    n <- nrow(rows)
    as.data.table((crossprod(rows) - n * tcrossprod(colMeans(rows))) / (n - 1))
  },
  sample = rows[sort(sample(.N, .N / 1000))],
  lm = rows[, as.data.table(coef(summary(lm(y ~ x1 + x2))), keep.rownames = TRUE), by = key],
  summarise = rows[, .(n = .N, y = mean(y)), keyby = key]
)
fwrite(result, arguments[3])
