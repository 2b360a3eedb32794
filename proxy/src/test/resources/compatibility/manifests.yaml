# The release's labels and annotations, on each kind of object that takes them. Add to this file; never edit it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api-v1
  namespace: shop
  labels: {wakeline.io/enabled: "true"}
  annotations:
    wakeline.io/app: api
    wakeline.io/hosts: api.shop.test, *.api.shop.test
    wakeline.io/paths: /v1, /v2
    wakeline.io/headers: X-Env=beta, X-Debug
    wakeline.io/protocol: h2c
    wakeline.io/weight: "90"
    wakeline.io/preview-hosts: v1.shop.test
    wakeline.io/sticky-cookie: revision
    wakeline.io/timeout: 30s
    wakeline.io/hold-timeout: 10m
    wakeline.io/idle-timeout: 1h
    wakeline.io/max-duration: 2h
    wakeline.io/max-held: "100"
    wakeline.io/max-concurrency: "4"
    wakeline.io/fail-fast: "false"
    wakeline.io/metric: rps
    wakeline.io/target: "50"
    wakeline.io/min-scale: "1"
    wakeline.io/max-scale: "5"
    wakeline.io/activation-scale: "2"
    wakeline.io/window: 30s
    wakeline.io/panic-window-percentage: "20"
    wakeline.io/panic-threshold-percentage: "150"
    wakeline.io/scale-down-delay: 1m
    wakeline.io/progress-deadline: 3m
    wakeline.io/sleep-after: auto
    wakeline.io/ignore-paths: /healthz
    wakeline.io/ignore-user-agents: UptimeRobot
    wakeline.io/needs: database
    wakeline.io/awake-hours: Mon-Fri 08:00-18:00 Europe/Berlin
    wakeline.io/waiting-page: 2s
    wakeline.io/port: web
    wakeline.io/early-ready: "false"
spec:
  template:
    metadata:
      labels: {app: api}
      annotations: {wakeline.io/timeout: 1s}
    spec:
      containers:
        - {name: app, ports: [{name: web, containerPort: 8080}]}
        - {name: login, ports: [{name: http, containerPort: 4180}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: grpc
  namespace: shop
  labels: {wakeline.io/enabled: "true"}
  annotations: {wakeline.io/scaler: keda}
spec:
  progressDeadlineSeconds: 120
  template:
    metadata:
      labels: {app: grpc}
      annotations: {wakeline.io/timeout: 45s}
    spec:
      containers: [{name: app, ports: [{name: grpc, containerPort: 9000}]}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: database
  namespace: shop
  labels: {wakeline.io/enabled: "true"}
  annotations: {wakeline.io/port: "5432"}
spec:
  template:
    metadata: {labels: {app: database}}
    spec:
      containers: [{name: postgres}]
---
apiVersion: v1
kind: Service
metadata:
  name: backend
  namespace: shop
  labels: {wakeline.io/enabled: "true"}
  annotations: {wakeline.io/app: grpc}
spec:
  ports: [{name: grpc, port: 80, targetPort: grpc}]
