# A home server whose containers run only when someone uses them. In this folder:
#   docker compose create
#   wakeline docker --listen :8080 --set sleep-after=20m --set waiting-page=1s
services:
  recipes:
    image: example.com/home/recipes:1
    expose: [8080]
    environment: {PGHOST: database, PGPASSWORD: "${DATABASE_PASSWORD}"}
    depends_on:
      database: {condition: service_healthy}
    labels:
      wakeline.enabled: "true"
      wakeline.hosts: recipes.home.arpa
      wakeline.ignore-user-agents: Uptime-Kuma
  database:
    image: postgres:17
    environment: {POSTGRES_PASSWORD: "${DATABASE_PASSWORD}"}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1]
      interval: 1s
      retries: 60
    labels:
      wakeline.enabled: "true"
  music:
    image: example.com/home/music:1
    expose: [8080]
    labels:
      wakeline.enabled: "true"
      wakeline.hosts: music.home.arpa
      wakeline.awake-hours: 18:00-01:00 Europe/Berlin
volumes:
  database:
