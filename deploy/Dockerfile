# From the repository's root: docker build -f deploy/Dockerfile -t reckon .
FROM mambaorg/micromamba:2 AS build
USER root
ENV RECKON_CACHE=/opt/cache
COPY . /opt/reckon
RUN /opt/reckon/run build

FROM debian:stable-slim
# SSH is for an MPIJob, whose operator mounts new keys for each job. Nothing else starts it.
RUN apt-get update && apt-get install -y --no-install-recommends openssh-client openssh-server \
    && rm -rf /var/lib/apt/lists/* /etc/ssh/ssh_host_* && mkdir -p /run/sshd
# The command finds its libraries where they were when it was built.
COPY --from=build /opt/cache/envs /opt/cache/envs
COPY --from=build /opt/reckon/build/release/bin /opt/reckon/build/release/bin
COPY --from=build /opt/reckon/build/release/lib /opt/reckon/build/release/lib
RUN ln -s /opt/reckon/build/release/bin/reckon /opt/cache/envs/tools-*/bin/mpirun /opt/cache/envs/tools-*/bin/prted \
    /usr/local/bin/
WORKDIR /data
ENTRYPOINT ["reckon"]
