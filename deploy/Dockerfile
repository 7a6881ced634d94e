# Probe and the PHP that it runs tests on. The project is mounted at /app. From the repository's root:
#
#   docker build -f deploy/Dockerfile --build-arg UID="$(id -u)" --build-arg GID="$(id -g)" -t probe .

ARG PHP_VERSION=8.4
# The official PHP image, or a Debian one, which then gets Debian's PHP.
ARG PHP_IMAGE=php:${PHP_VERSION}-cli
# Any image with go and make.
ARG GO_IMAGE=golang:1.26
# An image with Composer's phar at /usr/bin/composer, or the PHP image if that has Composer.
ARG COMPOSER_IMAGE=composer:2

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION="$VERSION"

FROM ${COMPOSER_IMAGE} AS composer

FROM ${PHP_IMAGE}

# scripts/setup/docker-base reads these two lists. The database clients dump and load schemas.
ARG TOOL_PACKAGES="ca-certificates default-mysql-client git passwd postgresql-client sqlite3 tini unzip"
ARG PHP_PACKAGES="php-bcmath php-cli php-curl php-gd php-intl php-mbstring php-mysql php-pcov php-pgsql php-sqlite3 php-xml php-zip"

# The official image has the rest of what Laravel needs. Whether it has opcache depends on its version.
# gd draws fake images. pcov stays off until Probe measures coverage.
RUN set -eu; \
    export DEBIAN_FRONTEND=noninteractive; \
    apt-get update; \
    apt-get install -y --no-install-recommends $TOOL_PACKAGES; \
    if command -v docker-php-ext-install >/dev/null; then \
        apt-get install -y --no-install-recommends libfreetype-dev libicu-dev libjpeg-dev libpng-dev libpq-dev libwebp-dev libzip-dev; \
        docker-php-ext-configure gd --with-freetype --with-jpeg --with-webp; \
        docker-php-ext-install -j"$(nproc)" bcmath gd intl pcntl pdo_mysql pdo_pgsql zip; \
        pecl install pcov; \
        docker-php-ext-enable pcov; \
        php --ri 'Zend OPcache' >/dev/null || docker-php-ext-install opcache; \
    else \
        apt-get install -y --no-install-recommends $PHP_PACKAGES; \
    fi; \
    rm -rf /var/lib/apt/lists/*; \
    printf 'memory_limit=-1\npcov.enabled=0\n' >"$(php -r 'echo PHP_CONFIG_FILE_SCAN_DIR;')/probe.ini"

# At the same path, since Debian's Composer finds its classes from there.
COPY --from=composer /usr/bin/composer /usr/bin/

# Whatever the bases are, the build fails here if they lack something.
RUN set -eu; \
    for extension in 'Zend OPcache' bcmath dom fileinfo gd intl mbstring openssl pcntl pcov pdo_mysql pdo_pgsql pdo_sqlite posix \
        session tokenizer xmlwriter zip; do \
        php --ri "$extension" >/dev/null || { echo "PHP lacks $extension" >&2; exit 1; }; \
    done; \
    for program in composer git mysql mysqldump pg_dump psql sqlite3 tini; do \
        "$program" --version; \
    done

COPY --from=build /src/bin/probe /src/bin/probe-coord /src/bin/probe-runner /usr/local/bin/

# The ids of the project's owner, since Probe writes in the mount.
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
