# One table and one page for five services in five languages. Each profiler has its own name for CPU time.
version: 1
requires: 0.3
readers:
  - auto: {path: '${here}/../ledger.perf', labels: {service: checkout}}           # C++, perf
  - auto: {path: '${here}/search/new/1.cpuprofile.gz', labels: {service: search}}  # Node
  - auto: {path: '${here}/orders/cpu.pb.gz', labels: {service: orders}}           # Go
  - auto: {path: '${here}/shipping/app.jfr.gz', labels: {service: shipping}}      # Java
  # Python. A folded file says neither its rate nor what it measures.
  - folded: {path: '${here}/billing/billing.folded', labels: {service: billing}, frequency: 100, measures: cpu}
writers:
  - top: {by: service, limit: 10}
  - html: {path: out/company.html, title: CPU time of all services, root: none, timeline: false, filters: [group_by: service]}
