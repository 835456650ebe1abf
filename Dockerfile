# `gaosd serve` on the light install. See docs/moderating/server.md.
FROM python:3.11-slim

WORKDIR /src
COPY requirements/runtime.txt requirements/
RUN pip install --no-cache-dir -r requirements/runtime.txt
COPY LICENSE README.md pyproject.toml setup.cfg ./
COPY spacy_gaosd spacy_gaosd
RUN pip install --no-cache-dir --no-deps .

WORKDIR /
USER nobody
ENV GAOSD_HOST=0.0.0.0 GAOSD_PORT=8000
EXPOSE 8000
CMD ["gaosd", "serve"]
