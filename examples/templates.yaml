# Three writers without code. Another pipeline gets them with extends, and a command with --plugin.
version: 1
requires: 0.3
formats:
  - name: prometheus
    summary: The hottest functions, in Prometheus's text format
    output: prometheus
    limit: 50
    header: |
      # HELP profile_self What a function costs by itself, in {{unit}}.
      # TYPE profile_self gauge
    row: |
      profile_self{function="{{function}}",service="{{label.service}}"} {{self}}
  - name: callgraph
    summary: The costliest calls, for Graphviz
    output: dot
    each: call
    sort: total
    limit: 60
    header: |
      digraph calls {
        node [shape=box];
    row: |
      "{{caller}}" -> "{{function}}" [label="{{total_share}}"];
    footer: |
      }
  - name: chat
    summary: A message for a Slack webhook
    output: slack
    limit: 5
    header: '{"mrkdwn": false, "text": "{{whole_text}} of {{metric}}\n'
    row: '{{rank}}. {{function}}: {{self_share}}\n'
    footer: |
      "}
readers:
  - auto: {path: '${here}/ledger.perf', labels: {service: ledger}}
writers:
  - prometheus: out/ledger.prom
  - callgraph: out/ledger.dot
  - chat: out/message.json
