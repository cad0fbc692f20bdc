# One image for the driver, Spark and Ray. From the checkout:
#   docker build --file cluster/Dockerfile --tag smallprint:0.1.0 .
FROM python:3.11-slim-bookworm

# KubeRay's probes call wget, and Spark's scripts call ps.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openjdk-17-jre-headless procps wget \
    && rm -rf /var/lib/apt/lists/*

# cluster,gpu for GPU workers.
ARG EXTRAS=cluster
COPY . /source
RUN pip install --no-cache-dir "/source[${EXTRAS}]" && rm -rf /source && useradd --create-home --uid 1000 smallprint

USER 1000
WORKDIR /home/smallprint
CMD ["smallprint", "--help"]
