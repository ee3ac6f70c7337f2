# Reach it with: kubectl -n textcomb port-forward service/flower 5555
apiVersion: v1
kind: Service
metadata:
  name: flower
spec:
  selector: {app: textcomb-flower}
  ports:
    - port: 5555
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flower
spec:
  replicas: 1
  selector:
    matchLabels: {app: textcomb-flower}
  template:
    metadata:
      labels: {app: textcomb-flower}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "5555"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # they would set FLOWER_PORT to a URL, which Flower reads as its own option
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: flower
          image: textcomb
          args: [textcomb, flower, --address, 0.0.0.0]
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: textcomb, key: redis-password}
            - name: FLOWER_PASSWORD
              valueFrom:
                secretKeyRef: {name: textcomb, key: flower-password}
            - name: TEXTCOMB_BROKER
              value: redis://:$(REDIS_PASSWORD)@redis:6379/0
            - name: TEXTCOMB_FLOWER_LOGIN
              value: admin:$(FLOWER_PASSWORD)
          ports:
            - containerPort: 5555
          readinessProbe:
            httpGet: {path: /healthcheck, port: 5555}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
