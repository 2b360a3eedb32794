# Generated from deploy/chart by deploy/render.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "wakeline"
  namespace: "wakeline"
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      wakeline.io/installation: "wakeline"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "wakeline"
  namespace: "wakeline"
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: wakeline.wakeline
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, watch]
  # To give up the ownership of the replicas. The admission policy allows no other change.
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [patch]
  # To report those that have the label, and cannot be served.
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments/scale, statefulsets/scale]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, list, create]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [get, list, watch, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: wakeline.wakeline
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wakeline.wakeline}
subjects:
  - {kind: ServiceAccount, name: "wakeline", namespace: "wakeline"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "wakeline"
  namespace: "wakeline"
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
rules:
  # RBAC cannot limit a create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: ["wakeline"]
    verbs: [get, update, delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments/scale]
    resourceNames: ["wakeline"]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "wakeline"
  namespace: "wakeline"
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "wakeline"}
subjects:
  - {kind: ServiceAccount, name: "wakeline", namespace: "wakeline"}
---
apiVersion: v1
kind: Service
metadata:
  name: "wakeline"
  namespace: "wakeline"
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
spec:
  type: ClusterIP
  selector:
    wakeline.io/installation: "wakeline"
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "wakeline"
  namespace: "wakeline"
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      wakeline.io/installation: "wakeline"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: wakeline
        app.kubernetes.io/name: wakeline
        app.kubernetes.io/version: 0.1.0
        wakeline.io/installation: wakeline
    spec:
      serviceAccountName: "wakeline"
      # Five seconds of listening on, the drain, and time to exit.
      terminationGracePeriodSeconds: 315
      # A Service named wakeline would add WAKELINE_* variables, which is how flags are set.
      enableServiceLinks: false
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              wakeline.io/installation: "wakeline"
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              wakeline.io/installation: "wakeline"
      containers:
        - name: wakeline
          image: "wakeline:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 384Mi
            requests:
              cpu: 100m
              memory: 384Mi
          args:
            - kubernetes
            - --home=wakeline
            - --name=wakeline
            - --pod=$(POD_NAME)
            - --peer-secret=/etc/wakeline/peer/secret
            - --drain-timeout=300s
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: JAVA_OPTS
              value: "-XX:ActiveProcessorCount=2"
          ports:
            - {name: http, containerPort: 8080}
            - {name: admin, containerPort: 9090}
            - {name: peer, containerPort: 9091}
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 1
            failureThreshold: 180
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
          # Slow to give up, because a restart loses every held request.
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
            failureThreshold: 6
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: peer, mountPath: /etc/wakeline/peer, readOnly: true}
            - {name: peer-required, mountPath: /etc/wakeline/peer-required, readOnly: true}
      volumes:
        # Netty unpacks its native transport here.
        - {name: tmp, emptyDir: {}}
        - name: peer
          secret:
            secretName: "wakeline-peer"
            items: [{key: secret, path: secret}]
            # If it is deleted, the file goes, which Wakeline reports. A required volume would keep the old file.
            optional: true
        # Keeps a pod from starting without it, so that a mistyped name stops a rollout.
        - name: peer-required
          secret:
            secretName: "wakeline-peer"
            items: [{key: secret, path: secret}]
---
# RBAC can allow only a whole patch of an object, which could swap an image or redirect a Service.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: wakeline.wakeline
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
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
  matchConditions:
    - name: by-wakeline
      expression: >-
        request.userInfo.username == 'system:serviceaccount:wakeline:wakeline'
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
  name: wakeline.wakeline
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: wakeline.wakeline
  validationActions: [Deny]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: wakeline-secret
  namespace: "wakeline"
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: wakeline-secret
  namespace: "wakeline"
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: wakeline-secret
  namespace: "wakeline"
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: wakeline-secret}
subjects:
  - {kind: ServiceAccount, name: wakeline-secret, namespace: "wakeline"}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: wakeline-secret
  namespace: "wakeline"
  labels:
    app.kubernetes.io/name: wakeline
    app.kubernetes.io/instance: "wakeline"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "0"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  # Applying the manifests again fails while a finished Job with another image is there.
  ttlSecondsAfterFinished: 300
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: wakeline
        app.kubernetes.io/name: wakeline
        app.kubernetes.io/version: 0.1.0
    spec:
      restartPolicy: Never
      serviceAccountName: "wakeline-secret"
      # A Service named wakeline would add WAKELINE_* variables, which is how flags are set.
      enableServiceLinks: false
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: wakeline
          image: "wakeline:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 384Mi
            requests:
              cpu: 100m
              memory: 384Mi
          args:
            - make-secret
            - --home=wakeline
            - --name=wakeline
          env:
            - name: JAVA_OPTS
              value: -XX:TieredStopAtLevel=1 -XX:ActiveProcessorCount=2
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
