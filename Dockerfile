FROM python:3.15-slim
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[documents]" && useradd --create-home indexer
USER indexer
ENTRYPOINT ["indexer"]
