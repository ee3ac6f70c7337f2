# kubectl apply -k deploy/kubernetes, once the secret `textcomb` exists. docs/workers.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: textcomb
resources:
  - redis.yaml
  - workers.yaml
  - flower.yaml
  - scaling.yaml  # needs KEDA. Without it, leave this out and use `kubectl scale`.
images:
  - name: textcomb
    newName: registry.example.com/textcomb  # where you pushed the image of deploy/Dockerfile
    newTag: 0.2.0
