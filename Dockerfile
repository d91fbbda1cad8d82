FROM node:24.11.1-trixie-slim AS node

# Node.js builds the web app, and later runs the tool servers that start with `npx`.
FROM python:3.11.14-slim-trixie AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        bubblewrap git libatomic1 libstdc++6 tini \
    && rm -rf /var/lib/apt/lists/*
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm \
    && ln -s ../lib/node_modules/npm/bin/npx-cli.js /usr/local/bin/npx

FROM base AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
# The libraries come first, so that a change to the code does not install them again. uv runs the
# tool servers that start with `uvx`.
COPY pyproject.toml constraints.txt ./
RUN python -m venv /opt/iriis \
    && python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
    && /opt/iriis/bin/pip install --constraint constraints.txt --requirement requirements.txt uv
COPY . .
RUN /opt/iriis/bin/pip wheel --no-deps --wheel-dir wheels . \
    && /opt/iriis/bin/pip install --no-deps wheels/*.whl

FROM base
COPY --from=build /opt/iriis /opt/iriis
# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 1000 --create-home iriis \
    && install -d -o iriis -g iriis -m 700 /data /cache
ENV PATH=/opt/iriis/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    IRIIS_HOME=/data \
    IRIIS_CACHE=/cache \
    IRIIS_HOST=0.0.0.0
USER iriis
WORKDIR /home/iriis
VOLUME ["/data", "/cache"]
EXPOSE 8420
# The first start may have to download the local model.
HEALTHCHECK --interval=30s --timeout=20s --start-period=30m CMD ["iriis", "health"]
# tini reaps what tool servers leave behind.
ENTRYPOINT ["tini", "--"]
CMD ["iriis", "up"]
