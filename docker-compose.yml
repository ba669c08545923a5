# docker compose up                       one server, on 127.0.0.1:8000
# docker compose --profile replicas up    also two replicas on PostgreSQL behind 127.0.0.1:8080,
#                                         and Prometheus on 127.0.0.1:9090. Set POSTGRES_PASSWORD first.
name: spamodds

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-server: &server
  <<: *confined
  build: .
  tmpfs: [/tmp]
  mem_limit: 1g
  stop_grace_period: 30s

x-replica: &replica
  <<: *server
  profiles: [replicas]
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    SPAMODDS_DATABASE_URL: postgresql://spamodds@postgres/spamodds
    PGPASSWORD: ${POSTGRES_PASSWORD:-}
    SPAMODDS_TOKEN: ${SPAMODDS_TOKEN:-}
    SPAMODDS_ALLOWED_HOST: ${SPAMODDS_ALLOWED_HOST:-}
    SPAMODDS_LOG_FORMAT: json
  # One volume, so that both have the same generated token.
  volumes: ["replica-state:/var/lib/spamodds"]

services:
  spamodds:
    <<: *server
    ports: ["127.0.0.1:8000:8000"]
    environment:
      SPAMODDS_TOKEN: ${SPAMODDS_TOKEN:-}
      SPAMODDS_ALLOWED_HOST: ${SPAMODDS_ALLOWED_HOST:-}
    volumes: ["state:/var/lib/spamodds"]

  replica-1: *replica
  replica-2: *replica

  postgres:
    <<: *confined
    profiles: [replicas]
    image: postgres:15-bookworm
    user: postgres
    environment:
      POSTGRES_USER: spamodds
      # The image refuses to make a database without one. `:?` would stop the single server too.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, spamodds]
      interval: 5s
      start_period: 30s

  proxy:
    <<: *confined
    profiles: [replicas]
    image: nginx:stable
    user: nginx
    entrypoint: [nginx]
    ports: ["127.0.0.1:8080:8080"]
    # nginx looks the replicas up when it starts, so it restarts when they are made anew.
    depends_on:
      replica-1: &once-healthy
        condition: service_healthy
        restart: true
      replica-2: *once-healthy
    volumes: ["./deploy/nginx/nginx.conf:/etc/nginx/nginx.conf:ro", /tmp]

  prometheus:
    <<: *confined
    profiles: [replicas]
    image: prom/prometheus:v2.53.4
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

volumes:
  state:
  replica-state:
  postgres:
  prometheus:
