apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels: {app: textcomb-worker}
  template:
    metadata:
      labels: {app: textcomb-worker}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: textcomb
          args: [textcomb, worker]
          envFrom:
            # For jobs that outgrow Redis: TEXTCOMB_STORE and the AWS_* variables. See docs/stores.md.
            - secretRef: {name: textcomb-store, optional: true}
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: textcomb, key: redis-password}
            - name: TEXTCOMB_BROKER
              value: redis://:$(REDIS_PASSWORD)@redis:6379/0
            # Without a CPU limit, a worker would use all of its node's cores. Keep this equal to the
            # request below, and to listLength in scaling.yaml.
            - name: TEXTCOMB_CONCURRENCY
              value: "4"
          readinessProbe:
            exec:
              # A worker touches this file each time it renews its leases.
              command: [sh, -c, "find ${TMPDIR:-/tmp} -maxdepth 2 -name alive -mmin -1 | grep -q ."]
            timeoutSeconds: 5
          resources:
            requests: {cpu: "4", memory: 6Gi}
            limits: {memory: 12Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
