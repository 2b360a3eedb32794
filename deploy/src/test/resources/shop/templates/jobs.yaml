apiVersion: apps/v1
kind: Deployment
metadata: {name: worker}
spec:
  replicas: 1
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      containers:
        - name: worker
          image: {{ .Values.image }}
          command: [sh, -c]
          args:
            - while sleep 1; do psql -Xq -h postgres -U postgres -c 'update products set counted = counted + 1'; done
          resources: {requests: {cpu: 10m}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: 0 3 29 2 *
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          automountServiceAccountToken: false
          restartPolicy: Never
          containers:
            - name: report
              image: {{ .Values.image }}
              command: [sh, -c]
              args:
                - >-
                  started() { psql -XAt -h postgres -U postgres -c 'select pg_postmaster_start_time()'; };
                  started && sleep 8 && started
              resources: {requests: {cpu: 10m}}
