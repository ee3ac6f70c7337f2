apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: {app: textcomb-redis}
  ports:
    - port: 6379
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  replicas: 1
  selector:
    matchLabels: {app: textcomb-redis}
  template:
    metadata:
      labels: {app: textcomb-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:8-alpine
          args:
            - redis-server
            - --requirepass
            - $(REDISCLI_AUTH)
            - --appendonly
            - "yes"
            - --save
            - ""
            - --rdbcompression  # textcomb has already compressed what it could
            - "no"
            - --auto-aof-rewrite-min-size  # a single job writes more than the default 64 MB
            - 1gb
            - --maxmemory
            - 6gb  # below the container's limit, which must also hold buffers and a rewrite of the file
            - --maxmemory-policy
            - noeviction
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: textcomb, key: redis-password}
          ports:
            - containerPort: 6379
          readinessProbe:
            exec:
              command: [sh, -c, redis-cli ping | grep -q PONG]
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 10Gi}
            limits: {memory: 10Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 30Gi}
