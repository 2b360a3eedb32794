{{- $pages := dict
  "frontend" "row=$(wget -qO- http://api) || exit; printf 'Content-Type: text/html\\r\\n\\r\\n<h1>%s</h1>\\n' \"$row\""
  "api" "row=$(psql -XAt -h postgres -U postgres -c 'select name from products') || exit; printf 'Content-Type: text/plain\\r\\n\\r\\n%s' \"$row\"" }}
{{- range $name, $page := $pages }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ $name }}}
spec:
  replicas: {{ if eq $name "frontend" }}2{{ else }}1{{ end }}
  selector: {matchLabels: {app: {{ $name }}}}
  template:
    metadata:
      labels: {app: {{ $name }}}
      {{- with $.Values.build }}
      annotations: {build: {{ quote . }}}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      # The server ignores SIGTERM, so it answers for this long, as a preStop sleep would have it.
      terminationGracePeriodSeconds: 4
      containers:
        - name: {{ $name }}
          image: {{ $.Values.image }}
          command: [sh, -c]
          args:
            - >-
              mkdir -p /tmp/cgi-bin && echo ok >/tmp/health && printf %s "$PAGE" >/tmp/cgi-bin/index.cgi &&
              chmod +x /tmp/cgi-bin/index.cgi && exec httpd -f -p 8080 -h /tmp
          env:
            - name: PAGE
              value: {{ print "#!/bin/sh\ncat >/dev/null\n" $page | quote }}
          ports: [{containerPort: 8080}]
          resources: {requests: {cpu: 20m}}
          readinessProbe: {httpGet: {path: /health, port: 8080}, periodSeconds: 1, timeoutSeconds: 10}
---
apiVersion: v1
kind: Service
metadata: {name: {{ $name }}}
spec:
  selector: {app: {{ $name }}}
  ports: [{port: 80, targetPort: 8080}]
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop}
spec:
  rules:
    - host: {{ .Release.Namespace }}.test
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: frontend, port: {number: 80}}}}
