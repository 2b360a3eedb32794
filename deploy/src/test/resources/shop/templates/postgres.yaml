apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres}
spec:
  replicas: 1
  serviceName: postgres
  selector: {matchLabels: {app: postgres}}
  template:
    metadata: {labels: {app: postgres}}
    spec:
      automountServiceAccountToken: false
      volumes:
        - {name: data, hostPath: {path: /run/shop/{{ .Release.Namespace }}, type: DirectoryOrCreate}}
      containers:
        - name: postgres
          image: {{ .Values.image }}
          command: [sh, -c, 'chown 999 /data && exec su postgres -c "$START"']
          env:
            - name: START
              value: |
                set -e
                PATH=/usr/local/bin:/bin
                if [ ! -d /data/shop ]; then
                  initdb -A trust -N /data/shop
                  echo host all all all trust >>/data/shop/pg_hba.conf
                  echo "create table products as select 'Teapot' as name, 0 as counted" | postgres --single -D /data/shop
                fi
                exec postgres -D /data/shop -h '*' -k ''
          ports: [{containerPort: 5432}]
          volumeMounts: [{name: data, mountPath: /data}]
          resources: {requests: {cpu: 50m}}
          readinessProbe:
            exec: {command: [pg_isready, -h, 127.0.0.1, -U, postgres]}
            periodSeconds: 1
            timeoutSeconds: 10
---
apiVersion: v1
kind: Service
metadata: {name: postgres}
spec:
  selector: {app: postgres}
  ports: [{port: 5432}]
