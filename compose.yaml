# A web server, two workers and PostgreSQL. docs/deployment.md lists what goes in .env.
x-flockstep: &flockstep
  build: . # no `image`: each service gets a tag of its own, and they share every layer
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgresql://flockstep:${POSTGRES_PASSWORD:?set it in .env}@database/flockstep
    FLOCKSTEP_SECRET_KEY: ${FLOCKSTEP_SECRET_KEY:?set it in .env}
    FLOCKSTEP_URL: ${FLOCKSTEP_URL:-http://localhost:8000}
  volumes:
    - data:/data # with FLOCKSTEP_S3_BUCKET set, it holds only caches
  depends_on:
    database:
      condition: service_healthy

services:
  web:
    <<: *flockstep
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:8000:8000 # for the proxy on this machine

  worker:
    <<: *flockstep
    command: [worker]
    healthcheck:
      disable: true # the image's check asks the web server
    deploy:
      replicas: 2

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: flockstep
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, flockstep]
      interval: 3s

volumes:
  data:
  database:
