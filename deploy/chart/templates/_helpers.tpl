{{- define "wakeline.name" -}}
{{ .Values.fullnameOverride | default .Release.Name }}
{{- end }}

{{/* For objects outside the release's namespace, where two installations of one name must not collide. */}}
{{- define "wakeline.qualifiedName" -}}
{{ include "wakeline.name" . }}.{{ .Release.Namespace }}
{{- end }}

{{- define "wakeline.labels" -}}
app.kubernetes.io/name: wakeline
app.kubernetes.io/instance: {{ include "wakeline.name" . | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- if include "wakeline.environments" . }}
{{- /* Or a label on its own namespace would put Wakeline to sleep. */}}
wakeline.io/enabled: "false"
{{- end }}
{{- end }}

{{/* Wakeline takes every pod with this label for an interceptor, so the Jobs' pods must not have it. */}}
{{- define "wakeline.selector" -}}
wakeline.io/installation: {{ include "wakeline.name" . | quote }}
{{- end }}

{{- define "wakeline.metadata" -}}
name: {{ include "wakeline.name" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "wakeline.labels" . | nindent 2 }}
{{- end }}

{{/* A user's text as an argument. The kubelet would expand $(NAME) in it. */}}
{{- define "wakeline.literal" -}}
{{ replace "$" "$$" . | quote }}
{{- end }}

{{/* A value as text. Helm would print a million as 1e+06. */}}
{{- define "wakeline.text" -}}
{{ if kindIs "string" . }}{{ . }}{{ else if kindIs "slice" . }}{{ join "," . }}{{ else }}{{ toJson . }}{{ end }}
{{- end }}

{{/* Not empty if they are on. An upgrade that reuses older values has no such key. */}}
{{- define "wakeline.environments" -}}
{{ if (.Values.environments | default dict).enabled }}true{{ end }}
{{- end }}

{{- define "wakeline.checkEnvironments" -}}
{{- if include "wakeline.environments" . }}
{{- if or (not .Values.admissionPolicy.enabled) (eq (toString .Values.rbac.endpointSlices) "false") }}
{{- fail "environments.enabled needs admissionPolicy.enabled, which limits its writes to Services, and rbac.endpointSlices" }}
{{- end }}
{{- else if .Release.IsUpgrade }}
{{- /* Without its rights, Wakeline could not give the Services back. */}}
{{- $name := include "wakeline.name" . }}
{{- if lookup "apps/v1" "Deployment" .Release.Namespace $name | toJson | contains "\"--environments\"" }}
{{- range $namespace := .Values.namespaces | default (list "") }}
{{- range (lookup "discovery.k8s.io/v1" "EndpointSlice" $namespace "").items }}
{{- $labels := .metadata.labels | default dict }}
{{- if and (hasKey $labels "wakeline.io/takeover") (eq (get $labels "wakeline.io/installation") $name) }}
{{- fail (printf "Wakeline still serves the Service %s/%s. Remove the label wakeline.io/enabled from it or its namespace before you turn environments off" .metadata.namespace (get $labels "kubernetes.io/service-name")) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- define "wakeline.homeArgs" -}}
- --home={{ .Release.Namespace }}
- --name={{ include "wakeline.name" . }}
{{- end }}

{{- define "wakeline.scopeArgs" -}}
{{ include "wakeline.homeArgs" . }}
{{- range .Values.namespaces }}
- --namespace={{ . }}
{{- end }}
{{- end }}

{{/* What all of the chart's pods share. */}}
{{- define "wakeline.pod" -}}
# A Service named wakeline would add WAKELINE_* variables, which is how flags are set.
enableServiceLinks: false
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
{{- with get $.Values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "wakeline.container" -}}
name: wakeline
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion | include "wakeline.text" }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
resources:
  {{- toYaml .Values.resources | nindent 2 }}
{{- end }}

{{/* The spec of a Job that runs one command. Takes root, account and args. */}}
{{- define "wakeline.job" -}}
backoffLimit: 2
# Applying the manifests again fails while a finished Job with another image is there.
ttlSecondsAfterFinished: 300
template:
  metadata:
    labels:
      {{- $values := .root.Values }}
      {{- $labels := merge (include "wakeline.labels" .root | fromYaml) ($values.jobPodLabels | default dict) $values.podLabels }}
      {{- omit $labels "wakeline.io/installation" | toYaml | nindent 6 }}
    {{- with merge dict ($values.jobPodAnnotations | default dict) $values.podAnnotations }}
    annotations:
      {{- toYaml . | nindent 6 }}
    {{- end }}
  spec:
    restartPolicy: Never
    serviceAccountName: {{ .account | quote }}
    {{- include "wakeline.pod" .root | nindent 4 }}
    {{- with .root.Values.affinity.nodeAffinity }}
    affinity:
      nodeAffinity:
        {{- toYaml . | nindent 8 }}
    {{- end }}
    containers:
      - {{ include "wakeline.container" .root | nindent 8 | trim }}
        args:
          {{- .args | nindent 10 }}
        env:
          - name: JAVA_OPTS
            value: -XX:TieredStopAtLevel=1 -XX:ActiveProcessorCount=2
        volumeMounts:
          - {name: tmp, mountPath: /tmp}
    volumes:
      - {name: tmp, emptyDir: {}}
{{- end }}
