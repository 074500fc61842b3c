ARG BASE=python:3.13-slim

FROM ${BASE} AS build
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY app app
COPY templates templates
COPY static static
COPY skills skills
RUN python3 -m venv /opt/solo && /opt/solo/bin/pip install --no-cache-dir .

FROM ${BASE}
COPY --from=build /opt/solo /opt/solo
# Only the command goes on PATH: a step's `python3` must not be solo's own.
# The state folder is made inside one that any user may write to, so that `--user` works.
RUN ln -s /opt/solo/bin/solo /usr/local/bin/solo \
    && useradd --create-home --uid 1000 solo \
    && install -d -m 1777 /state \
    && install -d /skill
ENV SOLO_HOME=/state/solo LANG=C.UTF-8
USER 1000
WORKDIR /skill
EXPOSE 8080
HEALTHCHECK CMD ["python3", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8080/healthz')"]
ENTRYPOINT ["solo"]
CMD ["--skill-path", "/skill", "--host", "0.0.0.0", "--port", "8080", "--no-open"]
