# Prints the seconds that pcaPP's cor.fk takes on a matrix of doubles, stored by columns.
# usage: Rscript kendall_peer.R MATRIX.bin ROWS COLUMNS

args <- commandArgs(trailingOnly = TRUE)
shape <- as.integer(args[2:3])
x <- matrix(readBin(args[1], "double", prod(shape)), shape[1])
kendall <- pcaPP::cor.fk
cat(system.time(kendall(x))[["elapsed"]])
