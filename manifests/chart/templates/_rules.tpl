{{/* files/rules.yaml, with what prometheusRule changes in it. */}}
{{- define "rollout-census.rules" -}}
{{- $values := .Values.prometheusRule }}
{{- $file := .Files.Get "files/rules.yaml" | fromYaml }}
{{- $group := first $file.groups }}
{{- $kept := list }}
{{- $names := list }}
{{- range $rule := $group.rules }}
  {{- $own := get ($values.alerts | default dict) ($rule.alert | default "") | default dict }}
  {{- if $rule.alert }}
    {{- $names = append $names $rule.alert }}
    {{- $_ := mergeOverwrite $rule.labels ($values.alertLabels | default dict) ($own.labels | default dict) (pick $own "severity") }}
    {{- with $values.runbookUrl }}
      {{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" . (lower $rule.alert)) }}
    {{- end }}
    {{- with $own.count }}
      {{- if ne $rule.alert "ManyDeploymentsDown" }}
        {{- fail (printf "prometheusRule.alerts.%s has count, which only ManyDeploymentsDown takes. Remove it." $rule.alert) }}
      {{- end }}
      {{- $_ := set $rule "expr" (replace ">= 10\n" (printf ">= %d\n" (int .)) $rule.expr) }}
    {{- end }}
    {{- with $own.after }}
      {{- include "rollout-census.setWait" (list $rule .) }}
    {{- end }}
  {{- end }}
  {{- if dig "enabled" true $own }}
    {{- $kept = append $kept $rule }}
  {{- end }}
{{- end }}
{{- range $name, $_ := $values.alerts }}
  {{- if not (has $name $names) }}
    {{- fail (printf "prometheusRule.alerts has %s, which is no alert. They are %s." $name (join ", " $names)) }}
  {{- end }}
{{- end }}
{{- $_ := set $group "rules" $kept }}
{{- toYaml $file }}
{{- end }}

{{/* Takes a rule and a duration, and changes the rule in place. */}}
{{- define "rollout-census.setWait" -}}
{{- $rule := first . }}
{{- $seconds := 0 }}
{{- range regexFindAll `\d+[dhms]` (last .) -1 }}
  {{- $unit := get (dict "d" 86400 "h" 3600 "m" 60 "s" 1) (regexFind `\D` .) }}
  {{- $seconds = add $seconds (mul $unit (regexFind `\d+` . | atoi)) }}
{{- end }}
{{- if $rule.for }}
  {{- /* RolloutCensusBlind waits in its expression, and then in `for`. */}}
  {{- $minutes := regexFind `\d+ \* 60` $rule.expr | regexFind `\d+` | atoi }}
  {{- if lt $seconds (mul $minutes 60) }}
    {{- fail (printf "prometheusRule.alerts.%s.after must be %dm or more." $rule.alert $minutes) }}
  {{- end }}
  {{- $_ := set $rule "for" (printf "%ds" (sub $seconds (mul $minutes 60))) }}
{{- else }}
  {{- /* The first wait is the alert's. A second is for a milder case, and is never the shorter. */}}
  {{- range $index, $wait := regexFindAll `>= \d+ \* 60` $rule.expr -1 }}
    {{- if or (eq $index 0) (gt $seconds (mul (regexFind `\d+` $wait | atoi) 60)) }}
      {{- $_ := set $rule "expr" (replace $wait (printf ">= %d" $seconds) $rule.expr) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
