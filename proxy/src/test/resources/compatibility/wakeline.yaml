# Every local key of the release, in each way that its docs say a value may be written. Add to this file; never edit it.
version: 1
x-patient: &patient
  hold-timeout: 10m
  progress-deadline: 1.5h
defaults:
  timeout: 1m30s
  stop-timeout: 0
apps:
  plain:
    hosts: plain.test
    command: python3 -m http.server $PORT
  routed:
    hosts: [Docs.Example.COM.:8080, "*.api.test", bücher.example, "[::1]:80"]
    paths: [/api/, /a/../B, /café]
    headers: {X-Env: Beta}
    protocol: H2C
    command: [./api, --port, $PORT]
    env: {VERSION: 1.10, EMPTY: ""}
    dir: /usr
    ready-path: /Health?deep=1
  as_text.2:
    hosts: a.test, b.test
    paths: /one, /two
    headers: [X-Env=beta, X-Debug]
    command: serve
    env: [A=1, B=x=y]
    dir: ../compatibility
    max-duration: off
    max-concurrency: None
    fail-fast: "FALSE"
    timeout: 90
  holding:
    <<: *patient
    hosts: "*"
    command: serve
    timeout: 250ms
    idle-timeout: 2H
    max-duration: 24h
    max-held: "20000"
    max-concurrency: 4
    fail-fast: no
    waiting-page: 0.5
  scaling:
    hosts: scaling.test
    command: serve
    metric: rps
    target: 12.5
    min-scale: 1
    max-scale: 9
    activation-scale: 2
    window: 30s
    panic-window-percentage: 20
    panic-threshold-percentage: 150
    scale-down-delay: 2m
    fail-fast: on
  sleeping:
    hosts: sleeping.test
    command: serve
    sleep-after: auto
    ignore-paths: [/healthz, /metrics]
    ignore-user-agents: UptimeRobot, Pingdom
    needs: [database]
    awake-hours: Mon-Fri 08:00-18:00; Sat 22:00-06:00 Europe/Berlin
  database:
    hosts: none
    port: 5432
    command: docker start database
    stop-command: [docker, stop, database]
    stop-timeout: 45s
    rollout: recreate
    sleep-after: 20m
    awake-hours: ["Mon, Wed 9-17", "Sun 00:00-24:00"]
  split:
    hosts: split.test
    sticky-cookie: revision
    revisions:
      v1: {command: ./v1, weight: 90}
      v2: {command: ./v2, weight: 10, preview-hosts: v2.split.test, timeout: 5s}
