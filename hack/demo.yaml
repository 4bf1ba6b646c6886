# The demo's incidents, which hack/record-demo stages beside the zoo. It fills in PREFIX-.
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: PREFIX-web}}
- {apiVersion: v1, kind: Namespace, metadata: {name: PREFIX-orders}}
- {apiVersion: v1, kind: Namespace, metadata: {name: PREFIX-billing}}
- {apiVersion: v1, kind: Namespace, metadata: {name: PREFIX-edge}}

# A rollout whose new revision panics, while the old one serves.
- {apiVersion: v1, kind: Service, metadata: {name: cart, namespace: PREFIX-web}, spec: {selector: {app: cart}, ports: [{port: 80}]}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: cart, namespace: PREFIX-web}
  spec:
    replicas: 3
    minReadySeconds: 10
    selector: {matchLabels: {app: cart}}
    template:
      metadata: {labels: {app: cart}}
      spec:
        nodeSelector: &node1 {kubernetes.io/hostname: node-1}
        terminationGracePeriodSeconds: 2
        containers:
        - name: app
          image: &image lab.test/busybox:1
          env: [{name: MULTI_CURRENCY, value: "off"}]
          command:
          - sh
          - -c
          - |
            echo "cart: connected to the database"
            [ "$MULTI_CURRENCY" = on ] || { trap exit TERM; sleep 99999 & wait; exit; }
            printf 'panic: unknown column cart.currency\n\ngoroutine 1 [running]:\nmain.loadPrices()\n\t/src/prices.go:41 +0x1d\nmain.main()\n\t/src/main.go:18 +0x9a\n'
            exit 2

# A workload that served, and whose replicas all turn unready.
- {apiVersion: v1, kind: Service, metadata: {name: search, namespace: PREFIX-web}, spec: {selector: {app: search}, ports: [{port: 80}]}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: search, namespace: PREFIX-web}
  spec:
    replicas: 2
    selector: {matchLabels: {app: search}}
    template:
      metadata: {labels: {app: search}}
      spec:
        nodeSelector: *node1
        terminationGracePeriodSeconds: 2
        containers:
        - name: app
          image: *image
          command: [sh, -c, "touch /tmp/up; trap exit TERM; sleep 99999 & wait"]
          readinessProbe: {exec: {command: [ls, /tmp/up]}, periodSeconds: 5, timeoutSeconds: 20}

# A missing ConfigMap, with two workloads that wait behind a Service.
- {apiVersion: v1, kind: Service, metadata: {name: postgres, namespace: PREFIX-orders}, spec: {selector: {app: postgres}, ports: [{port: 5432}]}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: postgres, namespace: PREFIX-orders}
  spec:
    serviceName: postgres
    selector: {matchLabels: {app: postgres}}
    template:
      metadata: {labels: {app: postgres}}
      spec:
        nodeSelector: *node1
        containers: [{name: db, image: *image, envFrom: [{configMapRef: {name: pg-conf}}]}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: invoicer, namespace: PREFIX-orders}
  spec:
    replicas: 2
    selector: {matchLabels: {app: invoicer}}
    template:
      metadata: {labels: {app: invoicer}}
      spec: &client
        nodeSelector: *node1
        containers:
        - name: app
          image: *image
          env: [{name: DB_HOST, value: postgres}]
          command: [sh, -c, 'echo "opening the database"; echo "FATAL: dial tcp $DB_HOST:5432: connect: connection refused"; exit 1']
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: shipping, namespace: PREFIX-orders}
  spec:
    selector: {matchLabels: {app: shipping}}
    template: {metadata: {labels: {app: shipping}}, spec: *client}

# Pods that are never created.
- {apiVersion: v1, kind: ResourceQuota, metadata: {name: compute, namespace: PREFIX-billing}, spec: {hard: {pods: "2"}}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: api, namespace: PREFIX-billing}
  spec:
    replicas: 4
    selector: {matchLabels: {app: api}}
    template:
      metadata: {labels: {app: api}}
      spec: {nodeSelector: *node1, terminationGracePeriodSeconds: 2, containers: [{name: app, image: *image}]}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: kafka, namespace: PREFIX-orders}
  spec:
    replicas: 3
    serviceName: kafka
    selector: {matchLabels: {app: kafka}}
    template:
      metadata: {labels: {app: kafka}}
      spec: {serviceAccountName: kafka, containers: [{name: broker, image: *image}]}

# A sick node: three workloads have a replica on each node, and only node-2's fail.
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: thumbs, namespace: PREFIX-edge}
  spec:
    replicas: 2
    selector: {matchLabels: {app: thumbs}}
    template:
      metadata: {labels: {app: thumbs}}
      spec: &cache
        terminationGracePeriodSeconds: 2
        topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [app]}
        containers:
        - name: app
          image: *image
          env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
          command: [sh, -c, '[ $NODE != node-2 ] || { echo "write /cache/index: input/output error"; exit 1; }; trap exit TERM; sleep 99999 & wait']
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: geo, namespace: PREFIX-edge}
  spec: {replicas: 2, selector: {matchLabels: {app: geo}}, template: {metadata: {labels: {app: geo}}, spec: *cache}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: tiles, namespace: PREFIX-edge}
  spec: {replicas: 2, selector: {matchLabels: {app: tiles}}, template: {metadata: {labels: {app: tiles}}, spec: *cache}}
