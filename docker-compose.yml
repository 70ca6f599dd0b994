# Needs POSTGRES_PASSWORD in the environment or in .env. See docs/operations.md.
services:
  db:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: indexer
      POSTGRES_DB: medline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    command: postgres -c shared_buffers=2GB -c maintenance_work_mem=1500MB -c max_wal_size=4GB
    shm_size: 2gb # parallel HNSW builds keep maintenance_work_mem here
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["data:/var/lib/postgresql"]
    configs:
      - source: extensions
        target: /docker-entrypoint-initdb.d/extensions.sql
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username indexer --dbname medline
      interval: 5s
      retries: 60
    restart: unless-stopped

  indexer:
    build: .
    command: serve --host 0.0.0.0
    ports: ["127.0.0.1:8000:8000"]
    restart: unless-stopped
    environment:
      INDEXER_TOKEN: ${INDEXER_TOKEN:-}
      INDEXER_DATABASE_URL: postgresql://indexer@db/medline
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    depends_on:
      db: { condition: service_healthy }

configs:
  extensions:
    content: CREATE EXTENSION vector;

volumes:
  data:
