FROM python:3.11-slim-bookworm AS base
# Numba keys its cache by processor. Code for the baseline one is found, and runs, on every machine.
# Where they all have AVX2, `--build-arg CPU=x86-64-v3` scores a fifth to a third faster.
ARG CPU=generic
ENV PATH=/opt/spamodds/bin:$PATH \
    NUMBA_CPU_NAME=$CPU \
    NUMBA_CPU_FEATURES=""

FROM base AS build
RUN python -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/spamodds \
    UV_COMPILE_BYTECODE=1 \
    UV_NO_CACHE=1 \
    UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --locked --no-default-groups --extra postgres --no-install-project
COPY README.md ./
COPY app app
COPY model_training/spamodds_training model_training/spamodds_training
RUN /opt/uv/bin/uv sync --locked --no-default-groups --extra postgres --no-editable && spamodds compile

FROM base
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp spamodds \
    && install -d -o spamodds -g spamodds -m 700 /var/lib/spamodds
COPY --from=build /opt/spamodds /opt/spamodds
ENV SPAMODDS_HOST=0.0.0.0 \
    SPAMODDS_PORT=8000 \
    SPAMODDS_STATE_DIR=/var/lib/spamodds
USER 10001:10001
VOLUME /var/lib/spamodds
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD ["python", "-S", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['SPAMODDS_PORT'])); c.request('GET', '/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["spamodds"]
CMD ["serve"]
