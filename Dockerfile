# hdbscan has no wheel for arm64, so packages are installed in a stage that has a compiler.
FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends build-essential
COPY . /src
RUN python -m venv /opt/flockstep \
    && PIP_EXTRA_INDEX_URL=https://download.pytorch.org/whl/cpu \
    /opt/flockstep/bin/pip install --no-cache-dir --constraint /src/constraints.txt /src

FROM python:3.11-slim-bookworm

# libgomp1 is LightGBM's; libseccomp2 confines submitted code.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

COPY --from=build /opt/flockstep /opt/flockstep
ENV PATH=/opt/flockstep/bin:$PATH

RUN useradd --create-home --uid 10001 flockstep \
    && install -d -m 700 -o flockstep /data
USER flockstep
WORKDIR /home/flockstep
# As this user, because numba reads its compiled kernels only from a folder that it can write to.
RUN python -c 'from flockstep.measures.warm_up import warm_up; warm_up()'
ENV FLOCKSTEP_HOME=/data HF_HOME=/data/models
VOLUME /data

EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/ready', timeout=10)"]
ENTRYPOINT ["flockstep"]
CMD ["serve", "--host", "0.0.0.0"]
