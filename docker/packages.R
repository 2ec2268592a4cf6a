# Installs into R's own library, where SQL Server looks. The base image's CRAN is a dated
# snapshot, which is what pins the versions.

# install.packages() only warns when it fails.
options(warn = 2, timeout = 600)
from_cran <- c(
  iterators = "1.0.14", foreach = "1.5.2", R6 = "2.5.1", jsonlite = "1.8.4", igraph = "1.4.2"
)
install.packages(names(from_cran), lib = .Library)
for (name in names(from_cran)) {
  found <- packageVersion(name, lib.loc = .Library)
  if (found != from_cran[[name]]) {
    stop("Expected ", name, " ", from_cran[[name]], ", but the snapshot has ", format(found))
  }
}

for (name in c("CompatibilityAPI", "RevoScaleR")) {
  install.packages(Sys.glob(paste0(name, "_*.tar.gz")), lib = .Library, repos = NULL)
}
