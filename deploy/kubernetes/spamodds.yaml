# Two replicas on a PostgreSQL of your own. Set the image, and make the secret first:
#   kubectl create secret generic spamodds --from-literal=token=... --from-literal=database-url=postgresql://...
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spamodds
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: spamodds
  template:
    metadata:
      labels: *labels
    spec:
      # The service below would otherwise put its own SPAMODDS_PORT into the environment.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # More than SPAMODDS_DRAIN_SECONDS and SPAMODDS_STOP_TIMEOUT together.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: *labels}
      containers:
        - name: spamodds
          image: registry.example.org/spamodds:0.1.0
          ports:
            - {name: http, containerPort: 8000}
          env:
            - name: SPAMODDS_TOKEN
              valueFrom: {secretKeyRef: {name: spamodds, key: token}}
            - name: SPAMODDS_DATABASE_URL
              valueFrom: {secretKeyRef: {name: spamodds, key: database-url}}
            - {name: SPAMODDS_LOG_FORMAT, value: json}
            # Requests still come for a moment after SIGTERM, until every node has dropped the endpoint.
            - {name: SPAMODDS_DRAIN_SECONDS, value: "5"}
          resources:
            requests: {cpu: 250m, memory: 384Mi}
            limits: {cpu: "2", memory: 1Gi}
          startupProbe:
            httpGet: &health {path: /health, port: http}
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: *health
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: *health
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: spamodds
spec:
  selector:
    app.kubernetes.io/name: spamodds
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: spamodds
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: spamodds
