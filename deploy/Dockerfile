# A worker, Flower or the client. From the top of the repository:
#
#   docker build --file deploy/Dockerfile --tag textcomb .
FROM python:3.11-slim

COPY pyproject.toml constraints.txt README.md /src/
COPY orchestrator /src/orchestrator
COPY workers /src/workers

# EXTRAS=[model] adds what --model needs. The kernels are compiled below, by the pinned numba.
ARG EXTRAS=""
RUN HATCH_BUILD_NO_HOOKS=1 pip install --no-cache-dir --constraint /src/constraints.txt "/src${EXTRAS}" \
    && useradd --create-home --uid 10001 textcomb \
    && install -d -o textcomb -m 700 /store

USER 10001
WORKDIR /home/textcomb

# The cache stays writable: a processor unlike the builder's compiles the kernels again at its first start.
ENV NUMBA_CACHE_DIR=/home/textcomb/.cache/numba \
    TEXTCOMB_CACHE=/home/textcomb/.cache/textcomb
RUN python -m textcomb_workers.warmup

CMD ["textcomb", "worker"]
