# SQL Server with Machine Learning Services, R 4.2, igraph, cairo and fonts.
# Building accepts no licence: whoever starts the container does.
ARG SQL_YEAR=2025

# Microsoft's R packages are built for R 4.2. This R is built on Ubuntu 22.04, so the server must be too.
FROM rocker/r-ver:4.2.3@sha256:22202dfb31f3a1b515936bac559a9f56b67585adce2c14d063f97478940d374a AS r
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
# Ubuntu withdraws a package's old versions, so a pin would soon stop the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl gnupg libglpk40 libxml2 \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /build
COPY packages.R revoscaler.sha256 ./
RUN for archive in CompatibilityAPI_1.1.0 RevoScaleR_10.0.1; do \
        curl -fsSL --retry 3 -O "https://aka.ms/sqlml/r4.2/linux/${archive}_R_x86_64-pc-linux-gnu.tar.gz" || exit; \
    done \
    && sha256sum --check --strict revoscaler.sha256 \
    && Rscript packages.R

# apt checks the download against Microsoft's signed index. Each version is that of its engine, below.
FROM r AS extensibility
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ARG SQL_YEAR
ARG MICROSOFT_KEY=BC528686B50D79E339D3721CEB3E94ADBE1229CF
RUN case "${SQL_YEAR}" in \
        2025) version='17.0.5005.3-*' ;; \
        2022) version=16.0.4265.3-1 ;; \
        *) echo "SQL_YEAR must be 2025 or 2022." >&2; exit 1 ;; \
    esac \
    && curl -fsSL --retry 3 https://packages.microsoft.com/keys/microsoft.asc | gpg --batch --import \
    && gpg --batch --export "${MICROSOFT_KEY}" > /usr/share/keyrings/microsoft.gpg \
    && test -s /usr/share/keyrings/microsoft.gpg \
    && echo "deb [arch=amd64 signed-by=/usr/share/keyrings/microsoft.gpg]" \
        "https://packages.microsoft.com/ubuntu/22.04/mssql-server-${SQL_YEAR} jammy main" \
        > /etc/apt/sources.list.d/mssql-server.list \
    && apt-get update \
    && { apt-get download "mssql-server-extensibility=${version}" || { \
        echo "mssql-server-extensibility ${version} could not be had. The versions on offer:" >&2; \
        apt-cache madison mssql-server-extensibility >&2; exit 1; }; } \
    && mv mssql-server-extensibility_*.deb extensibility.deb \
    && rm -rf /var/lib/apt/lists/*

FROM mcr.microsoft.com/mssql/server:2025-CU9-ubuntu-22.04 AS sql-2025
FROM mcr.microsoft.com/mssql/server:2022-CU26-ubuntu-22.04@sha256:ba4c8329f48fb8f02e1416be6a930ebfd71268caee78aa985f3af4315e457c89 AS sql-2022

# hadolint ignore=DL3006
FROM sql-${SQL_YEAR}
# The entry point starts each service as its own user.
# hadolint ignore=DL3002
USER 0
# hadolint ignore=DL3008
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        acl locales tzdata \
        libcurl4 libgfortran5 libgomp1 libicu70 libopenblas0-pthread libquadmath0 libreadline8 libtirpc3 \
        libglpk40 libxml2 \
        libcairo2 libjpeg-turbo8 libpangocairo-1.0-0 libpng16-16 libtiff5 libxt6 \
        fontconfig fonts-dejavu-core fonts-noto-cjk fonts-open-sans \
    && rm -rf /var/lib/apt/lists/* \
    && locale-gen en_US.UTF-8 \
    && fc-cache --system-only
ENV LANG=en_US.UTF-8
COPY --from=r /usr/local/lib/R /usr/local/lib/R
COPY --from=r /usr/local/bin/R /usr/local/bin/Rscript /usr/local/bin/

# The base image hides its engine from dpkg, so apt would add a second one. apt cannot be used after this.
# The R satellite opens OpenSSL by its unversioned names.
COPY --from=extensibility /build/extensibility.deb /tmp/
RUN dpkg --force-depends --install /tmp/extensibility.deb \
    && rm /tmp/extensibility.deb \
    && ln -sf libssl.so.3 /usr/lib/x86_64-linux-gnu/libssl.so \
    && ln -sf libcrypto.so.3 /usr/lib/x86_64-linux-gnu/libcrypto.so \
    && /opt/mssql/bin/checkinstallextensibility.sh

# Stop now, and not at the first query, if R cannot draw as the user that SQL Server runs it as.
COPY entrypoint.sh healthcheck.sh draw.R /opt/lineage/
RUN chmod 755 /opt/lineage /opt/lineage/* \
    && runuser -u mssql_launchpadd -- Rscript --vanilla -e "library(RevoScaleR); library(CompatibilityAPI)" \
    && runuser -u mssql_launchpadd -- Rscript --vanilla /opt/lineage/draw.R \
    && test -x /opt/mssql/bin/launchpadd \
    && test -x /opt/mssql-tools18/bin/sqlcmd

EXPOSE 1433
HEALTHCHECK --interval=15s --timeout=15s --start-period=120s CMD ["/opt/lineage/healthcheck.sh"]
ENTRYPOINT ["/opt/lineage/entrypoint.sh"]
