# An example for the alerts in ../prometheus/rules.yaml. Put your own receivers in place of these, and
# your own teams in place of `payments`. `label_team` comes from `--deployment-labels=team`.
templates: [rollout-census.tmpl]

route:
  receiver: platform-chat
  # The Deployments of one Helm release share a namespace, and so a notification. A group is one PagerDuty incident,
  # so an outage in another namespace pages again. On OpenShift, `exported_namespace` is the Deployment's.
  group_by: [cluster, namespace, exported_namespace]
  # Longer than an evaluation and than the wait for a critical alert: a warning that is about to be
  # inhibited is then never sent. No wait is a multiple of the rules' 30 seconds. Otherwise each message would be
  # due in the middle of an evaluation, when one alert has resolved and another that it held back has not yet.
  group_wait: 75s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    - matchers: [label_team = payments]
      receiver: payments-chat
      routes:
        - &critical
          matchers: [severity = critical]
          receiver: payments-pager
          group_wait: 15s
          group_interval: 1m
          repeat_interval: 4h
        # A lost node pool or database raises these in every namespace at once. Each chat gets one message.
        - &by-the-hundred
          matchers: ['alertname =~ "DeploymentDownWithOthers|DeploymentBelowFloor"']
          group_by: [cluster, alertname]
          # Long enough for the stragglers of a storm to be named in it.
          group_wait: 135s
        - &can-wait
          matchers: ['alertname =~ "RolloutLeftPaused|ReplicaSetOrphaned|RolloutCensusMalformedObjects"']
          repeat_interval: 4d
    # Other teams, Deployments with no team, ManyDeploymentsDown, orphans and the exporter itself.
    - <<: *critical
      receiver: platform-pager
    - *by-the-hundred
    - *can-wait

# One incident raises several alerts, and only the first of this order is sent: DeploymentDown,
# RolloutStalledUnavailable, DeploymentBlocked, DeploymentChangeUnobserved, RolloutFailing, RolloutStalled,
# DeploymentBelowFloor, RolloutLeftPaused. Alerts are named, so that no others of yours are silenced.
inhibit_rules:
  # A storm pages once. DeploymentDownWithOthers tells each team's chat, and DeploymentDownSeparately pages for
  # an outage that is no part of it. A Deployment that is still down when the storm is over then pages too.
  - source_matchers: [alertname = ManyDeploymentsDown]
    target_matchers: [alertname = DeploymentDown]
    equal: [cluster]
  - source_matchers: [alertname = DeploymentDownSeparately]
    target_matchers: [alertname = DeploymentDown]
    equal: &same-deployment [cluster, namespace, exported_namespace, deployment]
  - source_matchers: [alertname = DeploymentDown]
    target_matchers: [alertname = RolloutStalledUnavailable]
    equal: *same-deployment
  - source_matchers: ['alertname =~ "DeploymentDown|RolloutStalledUnavailable"']
    target_matchers:
      - alertname =~ "Deployment(Blocked|ChangeUnobserved|BelowFloor)|Rollout(Failing|Stalled|LeftPaused)"
    equal: *same-deployment
  - source_matchers: [alertname = DeploymentBlocked]
    target_matchers:
      - alertname =~ "Deployment(ChangeUnobserved|BelowFloor)|Rollout(Failing|Stalled|LeftPaused)"
    equal: *same-deployment
  - source_matchers: [alertname = DeploymentChangeUnobserved]
    target_matchers: ['alertname =~ "DeploymentBelowFloor|Rollout(Failing|Stalled|LeftPaused)"']
    equal: *same-deployment
  - source_matchers: [alertname = RolloutFailing]
    target_matchers: [alertname = RolloutStalled]
    equal: *same-deployment
  - source_matchers: ['alertname =~ "RolloutFailing|RolloutStalled"']
    target_matchers: ['alertname =~ "DeploymentBelowFloor|RolloutLeftPaused"']
    equal: *same-deployment
  - source_matchers: [alertname = DeploymentBelowFloor]
    target_matchers: [alertname = RolloutLeftPaused]
    equal: *same-deployment

receivers:
  - name: platform-chat
    slack_configs:
      - &slack
        api_url_file: /etc/alertmanager/secrets/slack-platform
        send_resolved: true
        title: '{{ template "rollout-census.title" . }}'
        fallback: '{{ template "rollout-census.title" . }}'
        text: '{{ template "rollout-census.text" . }}'
        # Without `text` here, Slack shows a command as it is.
        mrkdwn_in: [pretext]
  - name: platform-pager
    pagerduty_configs:
      - &pagerduty
        routing_key_file: /etc/alertmanager/secrets/pagerduty-platform
        description: '{{ template "rollout-census.title" . }}'
        # By default these two hold every label of every alert.
        details: { firing: '{{ template "rollout-census.text" . }}', resolved: '' }
  - name: payments-chat
    slack_configs:
      - { <<: *slack, api_url_file: /etc/alertmanager/secrets/slack-payments }
  - name: payments-pager
    pagerduty_configs:
      - { <<: *pagerduty, routing_key_file: /etc/alertmanager/secrets/pagerduty-payments }
