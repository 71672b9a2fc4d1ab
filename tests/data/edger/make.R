# Writes edgeR's log2 CPM for the count tables beside it. Run it in this folder.
for (name in c("deep", "sparse", "estimated")) {
  counts <- as.matrix(read.csv(paste0(name, ".csv"), row.names = 1))
  kept <- counts[rowSums(counts >= 5) >= 3, ]
  values <- edgeR::cpm(edgeR::calcNormFactors(edgeR::DGEList(kept)), log = TRUE)
  write.csv(round(values, 9), paste0(name, "_log_cpm.csv"), quote = FALSE)
}
