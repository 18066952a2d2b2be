# Generated from manifests/alertmanager/alertmanager.yaml by "npm run generate:manifests".
# Copy it into Alertmanager's namespace, with your own teams and receivers.
# It needs stack-values.yaml, and a Secret with their keys.
apiVersion: monitoring.coreos.com/v1alpha1
kind: AlertmanagerConfig
metadata:
  name: rollout-census
  namespace: monitoring
spec:
  route:
    matchers:
      - name: alertname
        matchType: '=~'
        value: ManyDeploymentsDown|DeploymentDown|DeploymentDownWithOthers|DeploymentDownSeparately|RolloutStalledUnavailable|DeploymentBlocked|DeploymentChangeUnobserved|RolloutStalled|RolloutFailing|DeploymentBelowFloor|RolloutLeftPaused|ReplicaSetOrphaned|RolloutCensusBlind|RolloutCensusMalformedObjects
    receiver: platform-chat
    groupBy:
      - cluster
      - namespace
      - exported_namespace
    groupWait: 75s
    groupInterval: 5m
    repeatInterval: 12h
    routes:
      - matchers:
          - name: label_team
            matchType: '='
            value: payments
        receiver: payments-chat
        routes:
          - matchers:
              - name: severity
                matchType: '='
                value: critical
            receiver: payments-pager
            groupWait: 15s
            groupInterval: 1m
            repeatInterval: 4h
          - matchers:
              - name: alertname
                matchType: '=~'
                value: DeploymentDownWithOthers|DeploymentBelowFloor
            groupBy:
              - cluster
              - alertname
            groupWait: 135s
          - matchers:
              - name: alertname
                matchType: '=~'
                value: RolloutLeftPaused|ReplicaSetOrphaned|RolloutCensusMalformedObjects
            repeatInterval: 4d
      - matchers:
          - name: severity
            matchType: '='
            value: critical
        receiver: platform-pager
        groupWait: 15s
        groupInterval: 1m
        repeatInterval: 4h
      - matchers:
          - name: alertname
            matchType: '=~'
            value: DeploymentDownWithOthers|DeploymentBelowFloor
        groupBy:
          - cluster
          - alertname
        groupWait: 135s
      - matchers:
          - name: alertname
            matchType: '=~'
            value: RolloutLeftPaused|ReplicaSetOrphaned|RolloutCensusMalformedObjects
        repeatInterval: 4d
  inhibitRules:
    - sourceMatch:
        - name: alertname
          matchType: '='
          value: ManyDeploymentsDown
      targetMatch:
        - name: alertname
          matchType: '='
          value: DeploymentDown
      equal:
        - cluster
    - sourceMatch:
        - name: alertname
          matchType: '='
          value: DeploymentDownSeparately
      targetMatch:
        - name: alertname
          matchType: '='
          value: DeploymentDown
      equal:
        - cluster
        - namespace
        - exported_namespace
        - deployment
    - sourceMatch:
        - name: alertname
          matchType: '='
          value: DeploymentDown
      targetMatch:
        - name: alertname
          matchType: '='
          value: RolloutStalledUnavailable
      equal:
        - cluster
        - namespace
        - exported_namespace
        - deployment
    - sourceMatch:
        - name: alertname
          matchType: '=~'
          value: DeploymentDown|RolloutStalledUnavailable
      targetMatch:
        - name: alertname
          matchType: '=~'
          value: Deployment(Blocked|ChangeUnobserved|BelowFloor)|Rollout(Failing|Stalled|LeftPaused)
      equal:
        - cluster
        - namespace
        - exported_namespace
        - deployment
    - sourceMatch:
        - name: alertname
          matchType: '='
          value: DeploymentBlocked
      targetMatch:
        - name: alertname
          matchType: '=~'
          value: Deployment(ChangeUnobserved|BelowFloor)|Rollout(Failing|Stalled|LeftPaused)
      equal:
        - cluster
        - namespace
        - exported_namespace
        - deployment
    - sourceMatch:
        - name: alertname
          matchType: '='
          value: DeploymentChangeUnobserved
      targetMatch:
        - name: alertname
          matchType: '=~'
          value: DeploymentBelowFloor|Rollout(Failing|Stalled|LeftPaused)
      equal:
        - cluster
        - namespace
        - exported_namespace
        - deployment
    - sourceMatch:
        - name: alertname
          matchType: '='
          value: RolloutFailing
      targetMatch:
        - name: alertname
          matchType: '='
          value: RolloutStalled
      equal:
        - cluster
        - namespace
        - exported_namespace
        - deployment
    - sourceMatch:
        - name: alertname
          matchType: '=~'
          value: RolloutFailing|RolloutStalled
      targetMatch:
        - name: alertname
          matchType: '=~'
          value: DeploymentBelowFloor|RolloutLeftPaused
      equal:
        - cluster
        - namespace
        - exported_namespace
        - deployment
    - sourceMatch:
        - name: alertname
          matchType: '='
          value: DeploymentBelowFloor
      targetMatch:
        - name: alertname
          matchType: '='
          value: RolloutLeftPaused
      equal:
        - cluster
        - namespace
        - exported_namespace
        - deployment
  receivers:
    - name: platform-chat
      slackConfigs:
        - apiURL:
            name: rollout-census-receivers
            key: slack-platform
          sendResolved: true
          title: '{{ template "rollout-census.title" . }}'
          fallback: '{{ template "rollout-census.title" . }}'
          text: '{{ template "rollout-census.text" . }}'
          mrkdwnIn:
            - pretext
    - name: platform-pager
      pagerdutyConfigs:
        - routingKey:
            name: rollout-census-receivers
            key: pagerduty-platform
          description: '{{ template "rollout-census.title" . }}'
          details:
            - key: firing
              value: '{{ template "rollout-census.text" . }}'
            - key: resolved
              value: '-'
    - name: payments-chat
      slackConfigs:
        - apiURL:
            name: rollout-census-receivers
            key: slack-payments
          sendResolved: true
          title: '{{ template "rollout-census.title" . }}'
          fallback: '{{ template "rollout-census.title" . }}'
          text: '{{ template "rollout-census.text" . }}'
          mrkdwnIn:
            - pretext
    - name: payments-pager
      pagerdutyConfigs:
        - routingKey:
            name: rollout-census-receivers
            key: pagerduty-payments
          description: '{{ template "rollout-census.title" . }}'
          details:
            - key: firing
              value: '{{ template "rollout-census.text" . }}'
            - key: resolved
              value: '-'
