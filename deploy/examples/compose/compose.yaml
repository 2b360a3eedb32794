# A web app, its migration and Postgres, which sleep a minute after the last request. In this folder:
#   docker compose up --detach
#   curl http://localhost:8080/
name: guestbook
services:
  wakeline:
    image: wakeline:0.1.0
    command: [docker, --listen, ":8080", --admin, ":9090"]
    # Whoever may use the socket is root on the host, whatever user they are here.
    user: "0"
    environment: {XDG_STATE_HOME: /state}
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:9090:9090"]
    volumes: ["/var/run/docker.sock:/var/run/docker.sock", "state:/state"]
    mem_limit: 384m
    stop_grace_period: 5m
    restart: unless-stopped

  web:
    image: busybox:1.37
    command: [httpd, -f, -p, "8000", -h, /site]
    init: true
    expose: [8000]
    volumes: ["site:/site:ro"]
    depends_on:
      migrate: {condition: service_completed_successfully}
    labels:
      wakeline.enabled: "true"
      wakeline.hosts: localhost
      wakeline.sleep-after: 1m

  # It records each wake, and writes the page that lists them.
  migrate:
    image: postgres:17
    command:
      - psql
      - --quiet
      - --html
      - --output=/site/index.html
      - --command=CREATE TABLE IF NOT EXISTS wakes (number serial, at timestamptz DEFAULT now())
      - --command=INSERT INTO wakes DEFAULT VALUES
      - --command=TABLE wakes
    environment: {PGHOST: database, PGUSER: postgres, PGPASSWORD: example}
    volumes: ["site:/site"]
    depends_on:
      database: {condition: service_healthy}
    labels:
      wakeline.enabled: "true"

  database:
    image: postgres:17
    environment: {POSTGRES_PASSWORD: example}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the first start has a temporary server on the Unix socket.
      test: [CMD, pg_isready, -h, 127.0.0.1]
      interval: 2s
      start_period: 1m
    labels:
      wakeline.enabled: "true"
      wakeline.sleep-after: 1s

volumes:
  state:
  site:
  database:
