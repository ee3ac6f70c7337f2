apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: redis
spec:
  secretTargetRef:
    - {parameter: password, name: textcomb, key: redis-password}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef: {name: worker}
  minReplicaCount: 0
  maxReplicaCount: 16
  pollingInterval: 10
  cooldownPeriod: 300
  triggers:
    - type: redis
      authenticationRef: {name: redis}
      metadata:
        address: redis.textcomb.svc.cluster.local:6379
        # The set of units that are waiting or running. Celery's own queue is nearly always empty.
        listName: textcomb:unfinished
        listLength: "4"
