FROM python:3.13-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source && useradd --create-home indexer
USER indexer
ENTRYPOINT ["indexer"]
