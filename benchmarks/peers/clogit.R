# Fit R's conditional logit to ready-made terms, and print its CPU seconds and then its estimates.
library(survival)
data <- read.csv(commandArgs(TRUE)[1])
terms <- setdiff(names(data), c("event", "chosen"))
model <- reformulate(c(terms, "strata(event)"), "chosen")
# With one choice in each set, these methods give the same likelihood. The faster one counts.
seconds <- sapply(c("exact", "breslow"), function(method) {
  sum(system.time(fit <<- clogit(model, data, method = method))[1:2])
})
cat(min(seconds), format(coef(fit), digits = 10), "\n")
