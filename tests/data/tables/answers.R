# Writes inputs/ and answers/ for cases.yaml. Needs dplyr and yaml; run it in this folder.
library(dplyr, warn.conflicts = FALSE)
options(dplyr.summarise.inform = FALSE)
set.seed(1)
gappy <- function(x) replace(x, sample(length(x), length(x) / 10), NA)
normal <- function(n) round(rnorm(n), 3)
inputs <- list(
  cycle = tibble(x = 1:100, G = rep(LETTERS[1:4], length.out = 100)),
  xyz = tibble(x = 1:100, y = 100:1, z = normal(100), misc = 1, G = rep(LETTERS[1:4], each = 25)),
  runs = tibble(A = rep(LETTERS[1:4], each = 25), P = rep(c("p", "q"), length.out = 100)),
  teeth = mutate(ToothGrowth, supp = as.character(supp)),
  gaps = tibble(
    g = gappy(sample(letters[1:3], 80, TRUE)), h = sample(c("u", "v"), 80, TRUE),
    k = sample(4, 80, TRUE), a = gappy(normal(80)), b = gappy(normal(80)), z = normal(80),
    y = normal(80) + z + k
  ),
  lookup = tibble(g = c("b", NA, "x", "a", "b"), j = c(1, 2, 9, 3, 1), z = 5:1)
)
lookup <- inputs$lookup

labelled <- function(matrix) as_tibble(matrix, rownames = "id")

components <- function(rows) {
  found <- prcomp(na.omit(rows), scale. = TRUE)
  loadings <- t(apply(found$rotation, 2, function(v) v * sign(v[which.max(abs(v))])))
  tibble(component = rownames(loadings), sd = found$sdev, variance_share = sd^2 / sum(sd^2), as_tibble(loadings))
}

fitted_by <- function(rows, formula) {
  group_modify(rows, function(group, key) {
    model <- lm(formula, group)
    terms <- names(coef(model))
    found <- unname(coef(summary(model))[match(terms, rownames(coef(summary(model)))), ])
    tibble(
      term = terms, estimate = found[, 1], std_error = found[, 2], statistic = found[, 3],
      p_value = found[, 4], n = nobs(model), r_squared = summary(model)$r.squared
    )
  })
}

save <- function(rows, folder, name) {
  dir.create(folder, showWarnings = FALSE)
  write.csv(rows, file.path(folder, paste0(name, ".csv")), row.names = FALSE)
}
for (name in names(inputs)) save(inputs[[name]], "inputs", name)
cases <- yaml::read_yaml("cases.yaml", handlers = list("bool#yes" = identity, "bool#no" = identity))
for (name in names(cases)) {
  rows <- inputs[[cases[[name]][[1]]]]
  save(eval(parse(text = paste("rows %>%", cases[[name]][[2]]))), "answers", name)
}
