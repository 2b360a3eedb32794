# A frontend, an API and Postgres that all sleep, and wake in order from one click, each as an app of its own.
# To edit nothing, label the namespace instead.
# Apply it once for each namespace, with that namespace's host, and point the host at Wakeline's Service.
# It expects a Secret named postgres with the key password.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: frontend
  labels: {wakeline.io/enabled: "true"}
  annotations:
    wakeline.io/hosts: pr-123.preview.example.com
    wakeline.io/needs: api
    wakeline.io/sleep-after: 30m
    wakeline.io/waiting-page: 1s
    wakeline.io/ignore-paths: /healthz
    wakeline.io/ignore-user-agents: UptimeRobot, Pingdom
spec:
  selector: {matchLabels: {app: frontend}}
  template:
    metadata: {labels: {app: frontend}}
    spec:
      containers:
        - name: frontend
          image: example.com/shop/frontend:pr-123
          ports: [{name: http, containerPort: 8080}]
          env: [{name: API_URL, value: "http://api"}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  labels: {wakeline.io/enabled: "true"}
  annotations:
    wakeline.io/needs: postgres
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers:
        - name: api
          image: example.com/shop/api:pr-123
          ports: [{name: http, containerPort: 8080}]
          env:
            - {name: PGHOST, value: postgres}
            - name: PGPASSWORD
              valueFrom: {secretKeyRef: {name: postgres, key: password}}
---
# Labelled and with no selector, so the frontend's calls pass through Wakeline and are counted.
apiVersion: v1
kind: Service
metadata:
  name: api
  labels: {wakeline.io/enabled: "true"}
spec:
  ports: [{name: http, port: 80, targetPort: http}]
---
# Only the API's needs lead to it, so it has no settings and need not speak HTTP.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
  labels: {wakeline.io/enabled: "true"}
spec:
  serviceName: postgres
  selector: {matchLabels: {app: postgres}}
  template:
    metadata: {labels: {app: postgres}}
    spec:
      containers:
        - name: postgres
          image: postgres:17
          ports: [{name: sql, containerPort: 5432}]
          env:
            - {name: PGDATA, value: /data/postgres}
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: postgres, key: password}}
          readinessProbe:
            exec: {command: [pg_isready, -h, 127.0.0.1]}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  selector: {app: postgres}
  ports: [{name: sql, port: 5432}]
