# For the Zero to JupyterHub chart, beside your own values:
#
#   helm upgrade ... --values values.yaml --set-file hub.extraConfig.unstick=progress_hook.py
hub:
  # The chart makes up the token, and keeps it in the Secret "hub" as hub.services.unstick.apiToken.
  services:
    unstick: {display: false}
  loadRoles:
    unstick:
      services: [unstick]
      scopes: ["read:servers", "delete:servers"]
  networkPolicy:
    ingress:
      - ports: [{port: 8081}]
        from:
          - namespaceSelector:
              matchLabels: {kubernetes.io/metadata.name: unstick}
singleuser:
  # The default. Users read the reason from their pod's Events.
  events: true
