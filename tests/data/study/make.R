# Simulated inputs, and what survival, sva and limma make of them. Run it in this folder.
suppressPackageStartupMessages({library(survival); library(sva); library(limma)})
set.seed(17)
keep <- function(x, name, ...) write.csv(x, gzfile(paste0(name, ".csv.gz")), ...)

# Whole months make many ties.
n <- 90
patients <- data.frame(
  group = sample(1:3, n, TRUE, c(.5, .3, .2)), age = round(rnorm(n, 60, 10)),
  stage = sample(c("I", "II", "III"), n, TRUE)
)
risk <- with(patients, exp(c(0, .9, -.5)[group] + (age - 60) / 25 + (stage == "III") / 2))
death <- rexp(n, risk / 20)
loss <- runif(n, 0, 50)
patients$time <- floor(pmin(death, loss))
patients$event <- as.integer(death <= loss)
patients$age[c(4, 40)] <- NA
keep(patients, "patients", row.names = FALSE)
fit <- survfit(Surv(time, event) ~ group, patients)
keep(with(fit, data.frame(
  group = rep(1:3, strata), time, at_risk = n.risk, events = n.event, censored = n.censor,
  survival = surv, low = lower, high = upper
)), "curves", row.names = FALSE)
test <- survdiff(Surv(time, event) ~ group, patients)
keep(data.frame(
  chisq = test$chisq, p_value = pchisq(test$chisq, 2, lower.tail = FALSE),
  median = summary(fit)$table[, "median"]
), "log_rank", row.names = FALSE)
model <- summary(coxph(Surv(time, event) ~ factor(group) + age + stage, patients))
keep(data.frame(
  hazard_ratio = model$conf.int[, 1], low = model$conf.int[, 3], high = model$conf.int[, 4],
  p_value = model$coefficients[, 5]
), "hazards")

# Batches differ in level and spread. Variances depend on the level, and two features are constant
# in a batch.
p <- 120
n <- 24
samples <- data.frame(
  batch = rep(c("a", "b", "c"), c(11, 8, 5)), arm = rep(1:3, 8), dose = round(runif(n), 2)
)
b <- as.integer(factor(samples$batch))
level <- runif(p, 2, 12)
spread <- sqrt(6 / rchisq(p, 6)) * (.3 + 2 / level)
x <- level + matrix(rnorm(3 * p), p)[, b] + (matrix(rnorm(3 * p), p) * (1:p <= 40))[, samples$arm] +
  outer(rnorm(p), samples$dose) + spread * t(c(1, 1.6, .7)[b] * matrix(rnorm(n * p), n))
x <- round(x, 3)
x[7, b == 3] <- 1
x[8, ] <- 5
dimnames(x) <- list(paste0("g", 1:p), paste0("s", 1:n))
gaps <- x
gaps[cbind(sample(9:p, 150, TRUE), sample(c(1:7, 12:16, 20:21), 150, TRUE))] <- NA
keep(samples, "samples", row.names = colnames(x))
keep(x, "whole")
keep(gaps, "gaps")
covariates <- model.matrix(~ factor(arm) + dose, samples)
keep(round(ComBat(x, samples$batch), 5), "combat_plain")
keep(round(ComBat(x, samples$batch, covariates), 5), "combat_whole")
keep(round(ComBat(gaps, samples$batch, covariates), 5), "combat_gaps")
keep(round(ComBat(x, replace(samples$batch, 1, "d"), covariates), 5), "combat_single")

gaps[9, samples$arm == 2] <- NA
gaps[10, -(1:2)] <- NA
keep(gaps, "sparse")
for (name in c("whole", "sparse")) for (trend in c(FALSE, TRUE)) {
  fit <- eBayes(lmFit(if (name == "whole") x else gaps, cbind(1, samples$arm == 2)), trend = trend)
  keep(signif(data.frame(
    log_fc = fit$coefficients[, 2], t = fit$t[, 2], p_value = fit$p.value[, 2],
    q_value = p.adjust(fit$p.value[, 2], "BH")
  ), 10), paste0("limma_", name, if (trend) "_trend"))
}
