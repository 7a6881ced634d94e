# Probe and the PHP that it runs tests on. The project is mounted at /app. From the repository's root:
#
#   docker build -f deploy/Dockerfile --build-arg UID="$(id -u)" --build-arg GID="$(id -g)" -t probe .

ARG PHP_VERSION=8.4

FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION="$VERSION"

FROM php:${PHP_VERSION}-cli

# The base image has the rest of what Laravel needs. Whether it has opcache depends on its version.
# gd draws fake images, and the database clients dump and load schemas. pcov stays off until Probe measures coverage.
RUN set -eu; \
    apt-get update; \
    apt-get install -y --no-install-recommends git libfreetype-dev libicu-dev libjpeg-dev libpng-dev libpq-dev libwebp-dev libzip-dev \
        default-mysql-client postgresql-client sqlite3 tini unzip; \
    rm -rf /var/lib/apt/lists/*; \
    docker-php-ext-configure gd --with-freetype --with-jpeg --with-webp; \
    docker-php-ext-install -j"$(nproc)" bcmath gd intl pcntl pdo_mysql pdo_pgsql zip; \
    pecl install pcov; \
    docker-php-ext-enable pcov; \
    php --ri 'Zend OPcache' >/dev/null || docker-php-ext-install opcache; \
    for extension in 'Zend OPcache' dom fileinfo gd mbstring openssl pcntl pcov pdo_sqlite posix session tokenizer xmlwriter; do \
        php --ri "$extension" >/dev/null; \
    done; \
    for client in mysql mysqldump pg_dump psql sqlite3; do \
        command -v "$client" >/dev/null; \
    done; \
    printf 'memory_limit=-1\npcov.enabled=0\n' >"$PHP_INI_DIR/conf.d/probe.ini"

COPY --from=composer:2 /usr/bin/composer /usr/local/bin/
COPY --from=build /src/bin/probe /src/bin/probe-coord /src/bin/probe-runner /usr/local/bin/

# The ids of the project's owner, since tests and Probe write in the mount.
ARG UID=1000
ARG GID=1000
RUN groupadd --non-unique --gid "$GID" probe \
    && useradd --non-unique --no-log-init --create-home --uid "$UID" --gid "$GID" probe \
    && install -d -o "$UID" -g "$GID" /app
USER $UID:$GID
ENV HOME=/home/probe
WORKDIR /app

# tini passes signals on, and reaps the processes that a killed test leaves.
ENTRYPOINT ["tini", "--"]
CMD ["probe-coord", "run_affected", "--no-daemon"]
