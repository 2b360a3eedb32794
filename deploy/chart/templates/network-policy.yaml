{{- $policy := .Values.networkPolicy | default dict -}}
{{- if $policy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "wakeline.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "wakeline.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    # The leader also checks that the others accept on the ports of labelled Services.
    - from:
        - podSelector:
            matchLabels:
              {{- include "wakeline.selector" . | nindent 14 }}
      ports:
        - {port: 9091}
        - {port: 20000, endPort: 31999}
    - ports:
        - {port: 8080}
        {{- if .Values.tls.secrets }}
        - {port: 8443}
        {{- end }}
        - {port: 20000, endPort: 31999}
      {{- with $policy.trafficFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- if and $policy.trafficFrom (include "wakeline.environments" .) }}
    # Members call their entries, and members that are starting, through Wakeline.
    - from:
        - namespaceSelector:
            matchLabels: {wakeline.io/enabled: "true"}
      ports:
        - {port: 20000, endPort: 31999}
    {{- end }}
    {{- with $policy.adminFrom }}
    - ports:
        - {port: 9090}
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
    {{- if .Values.keda.enabled }}
    - ports:
        - {port: 9092}
      from:
        {{- with $policy.kedaFrom }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: keda}
        {{- end }}
    {{- end }}
{{- end }}
