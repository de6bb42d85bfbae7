# See "In a container" in docs/operating.md.
FROM debian:12-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends make
WORKDIR /src
COPY . .
RUN make deb

FROM debian:12-slim
COPY --from=build /src/dist/watchd_*.deb /tmp/
RUN apt-get update \
	&& apt-get install --yes --no-install-recommends systemd-standalone-sysusers /tmp/watchd_*.deb \
	&& rm -rf /var/lib/apt/lists/* /tmp/watchd_*.deb
USER watchd
ENV STATE_DIRECTORY=/var/lib/watchd
VOLUME /etc/watchd /var/lib/watchd
ENTRYPOINT ["watchd"]
CMD ["run", "--config", "/etc/watchd/config.yaml"]
