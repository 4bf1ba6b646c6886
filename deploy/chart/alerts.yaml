# Example Prometheus rules. Under the Prometheus Operator, "groups" goes in a PrometheusRule's spec.
# Every replica reports the same pods, so gauges are combined with max, never summed across replicas.
groups:
  - name: unstick
    rules:
      - alert: PodsStuck
        expr: max by (namespace, reason, cause) (unstick_stuck_pods) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} pods in {{ $labels.namespace }} are stuck: {{ $labels.reason }}/{{ $labels.cause }}"
          description: "See them with: unstick -n {{ $labels.namespace }} --reason {{ $labels.reason }}"

      - alert: PodsNotCreated
        expr: max by (namespace, cause) (unstick_uncreated_workloads) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} workloads in {{ $labels.namespace }} cannot create their pods: {{ $labels.cause }}"
          description: "See them with: unstick incidents -n {{ $labels.namespace }}"

      - alert: UnstickCannotSeeWorkloads
        expr: min(unstick_workloads_unseen) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No replica can read every kind of controller, so PodsNotCreated may stay silent
          description: The enforcer needs list and watch on each; the chart grants them.

      - alert: UnstickBraking
        expr: max by (rule, held) (unstick_held_pods{held=~"MaxOwners|MaxLostNodesPercent|PerOwnerPerHour"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.held }} is holding rule {{ $labels.rule }}"
          description: The trouble is too wide or too persistent for a policy, and needs a person.

      - alert: UnstickCannotAct
        expr: max by (rule, held) (unstick_held_pods{held=~"NoState|NotEnabled|Forbidden|NoHub"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Rule {{ $labels.rule }} is enforced, but the enforcer cannot carry it out: {{ $labels.held }}"
          description: The enforcer's log says what it lacks.

      - alert: UnstickActionsFailing
        expr: sum by (rule, action) (increase(unstick_actions_total{outcome="failed"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.action }} by rule {{ $labels.rule }} did not work"
          description: The enforcer's log says why.

      - alert: UnstickViewStale
        expr: min(unstick_view_stale) == 1 or max(unstick_view_stale * unstick_leader) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The leader, or every replica, has no current view of the cluster, so nothing is enforced

      - alert: UnstickStarved
        expr: max(unstick_view_unusable_seconds * unstick_leader) > 300
        labels: {severity: warning}
        annotations:
          summary: The leader loses its view too often to act in between, so nothing is enforced
          description: Its log says why each time. Look for a proxy that cuts connections.

      - alert: UnstickPolicyBroken
        expr: max(unstick_policy_broken) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The policy does not parse, and the last good one is still in force
          description: A replica that restarts now has no policy. Check it with unstick policy validate.

      - alert: UnstickDown
        expr: absent(unstick_view_stale)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No enforcer is reporting

      # Leave this one out while the enforcer is read-only.
      - alert: UnstickNoLeader
        expr: max(unstick_leader) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No replica holds the lease, so nothing is enforced
