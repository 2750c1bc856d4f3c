# From the repository's root: docker build -f deploy/Dockerfile -t reckon .
FROM mambaorg/micromamba:2 AS build
USER root
ENV RECKON_CACHE=/opt/cache
COPY . /opt/reckon
RUN cd /opt/reckon && ./run build && ./run exec cmake --install build/release --prefix /opt/installed

FROM debian:stable-slim
# SSH is for an MPIJob, whose operator mounts new keys for each job. Nothing else starts it.
RUN apt-get update && apt-get install -y --no-install-recommends openssh-client openssh-server \
    && rm -rf /var/lib/apt/lists/* /etc/ssh/ssh_host_* && mkdir -p /run/sshd
# The command finds third parties' libraries where they were when it was built.
COPY --from=build /opt/cache/envs /opt/cache/envs
COPY --from=build /opt/installed /usr/local
RUN ln -s /opt/cache/envs/tools-*/bin/mpirun /opt/cache/envs/tools-*/bin/prted /usr/local/bin/
WORKDIR /data
ENTRYPOINT ["reckon"]
