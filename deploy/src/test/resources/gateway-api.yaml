# Stand-ins for the Gateway API's CRDs: the kinds that Traefik watches. They validate nothing, and fill in only those
# defaults of a route that a controller relies on.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: gatewayclasses.gateway.networking.k8s.io
      annotations: {api-approved.kubernetes.io: "unapproved, for tests only"}
    spec:
      group: gateway.networking.k8s.io
      scope: Cluster
      names: {kind: GatewayClass, plural: gatewayclasses}
      versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: gateways.gateway.networking.k8s.io
      annotations: {api-approved.kubernetes.io: "unapproved, for tests only"}
    spec:
      group: gateway.networking.k8s.io
      scope: Namespaced
      names: {kind: Gateway, plural: gateways}
      versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: httproutes.gateway.networking.k8s.io
      annotations: {api-approved.kubernetes.io: "unapproved, for tests only"}
    spec:
      group: gateway.networking.k8s.io
      scope: Namespaced
      names: {kind: HTTPRoute, plural: httproutes}
      versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                spec:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    parentRefs:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          group: {type: string, default: gateway.networking.k8s.io}
                          kind: {type: string, default: Gateway}
                    rules:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          matches:
                            type: array
                            items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                            default: [{path: {type: PathPrefix, value: /}}]
                          backendRefs:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              properties:
                                group: {type: string, default: ""}
                                kind: {type: string, default: Service}
                                weight: {type: integer, default: 1}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: grpcroutes.gateway.networking.k8s.io
      annotations: {api-approved.kubernetes.io: "unapproved, for tests only"}
    spec:
      group: gateway.networking.k8s.io
      scope: Namespaced
      names: {kind: GRPCRoute, plural: grpcroutes}
      versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                spec:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    parentRefs:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          group: {type: string, default: gateway.networking.k8s.io}
                          kind: {type: string, default: Gateway}
                    rules:
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          backendRefs:
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              properties:
                                group: {type: string, default: ""}
                                kind: {type: string, default: Service}
                                weight: {type: integer, default: 1}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: tlsroutes.gateway.networking.k8s.io
      annotations: {api-approved.kubernetes.io: "unapproved, for tests only"}
    spec:
      group: gateway.networking.k8s.io
      scope: Namespaced
      names: {kind: TLSRoute, plural: tlsroutes}
      versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: backendtlspolicies.gateway.networking.k8s.io
      annotations: {api-approved.kubernetes.io: "unapproved, for tests only"}
    spec:
      group: gateway.networking.k8s.io
      scope: Namespaced
      names: {kind: BackendTLSPolicy, plural: backendtlspolicies}
      versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: referencegrants.gateway.networking.k8s.io
      annotations: {api-approved.kubernetes.io: "unapproved, for tests only"}
    spec:
      group: gateway.networking.k8s.io
      scope: Namespaced
      names: {kind: ReferenceGrant, plural: referencegrants}
      versions:
        - name: v1
          served: true
          storage: true
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
        - name: v1beta1
          served: true
          storage: false
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
