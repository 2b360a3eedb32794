{{- if .Values.admissionPolicy.enabled -}}
# RBAC can allow only a whole patch of an object, which could swap an image or redirect a Service.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "wakeline.qualifiedName" . }}
  labels:
    {{- include "wakeline.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [UPDATE]
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, statefulsets]
        operations: [UPDATE]
      {{- if include "wakeline.environments" . }}
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [services]
        operations: [UPDATE]
      {{- end }}
      {{- range .Values.kinds }}
      {{- $parts := splitn "." 2 . }}
      - apiGroups: [{{ $parts._1 | default "" | quote }}]
        apiVersions: ["*"]
        resources: [{{ $parts._0 }}]
        operations: [UPDATE]
      {{- end }}
  matchConditions:
    - name: by-wakeline
      expression: >-
        request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ include "wakeline.name" . }}'
  variables:
    - name: ours
      expression: >-
        request.resource.resource == 'pods' ? ['wakeline.io/probe-now', 'controller.kubernetes.io/pod-deletion-cost'] : []
    - name: managers
      expression: object.metadata.?managedFields.orValue([])
    - name: before
      expression: oldObject.metadata.?annotations.orValue({})
    - name: after
      expression: object.metadata.?annotations.orValue({})
    - name: service
      expression: request.resource.group == '' && request.resource.resource == 'services'
    # As maps, since the kinds have different fields.
    - name: next
      expression: dyn(object)
    - name: last
      expression: dyn(oldObject)
  validations:
    - message: Wakeline may change only annotations and field ownership
      expression: >-
        size(variables.next) == size(variables.last) &&
        variables.next.all(field, field == 'metadata' || (variables.service && field == 'spec') ||
        (field in variables.last && variables.next[field] == variables.last[field])) &&
        object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        object.metadata.?generateName == oldObject.metadata.?generateName
    - message: Wakeline may change only its own key in the selector of a Service
      expression: >-
        !variables.service || (has(variables.last.spec.selector) &&
        variables.last.spec.all(field, field == 'selector' || field in variables.next.spec) &&
        variables.next.spec.all(field, field == 'selector' ||
        (field in variables.last.spec && variables.next.spec[field] == variables.last.spec[field])) &&
        variables.last.spec.selector.all(key, key == 'wakeline.io/intercepted-by' ||
        key in variables.next.spec.?selector.orValue({})) &&
        variables.next.spec.?selector.orValue({}).all(key, key == 'wakeline.io/intercepted-by' ||
        (key in variables.last.spec.selector && variables.next.spec.selector[key] == variables.last.spec.selector[key])))
    - message: Wakeline may change only its own annotations, and only on a Pod
      expression: >-
        variables.before.all(key, key in variables.ours || key in variables.after) &&
        variables.after.all(key, key in variables.ours ||
        (key in variables.before && variables.before[key] == variables.after[key]))
    # The API server takes a changed selector from its owners before it asks this policy.
    - message: Wakeline may change only its own field ownership
      expression: >-
        request.resource.resource == 'pods' ||
        (variables.service && variables.next.spec.?selector != variables.last.spec.?selector &&
        variables.managers.all(entry, entry.manager == 'wakeline' ||
        oldObject.metadata.?managedFields.orValue([]).exists(old, old.manager == entry.manager))) ||
        (variables.managers.all(entry, entry in oldObject.metadata.?managedFields.orValue([])) &&
        oldObject.metadata.?managedFields.orValue([]).all(entry, entry in variables.managers ||
        entry.manager == 'wakeline' || entry.manager.startsWith('wakeline-fence-')))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "wakeline.qualifiedName" . }}
  labels:
    {{- include "wakeline.labels" . | nindent 4 }}
spec:
  policyName: {{ include "wakeline.qualifiedName" . }}
  validationActions: [Deny]
{{- end }}
