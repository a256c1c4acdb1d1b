# A Python service, recorded with py-spy.
extends: [python, ../platform/base.yaml]
vars:
  service: billing
change:
  profile:
    path: ${here}/billing.folded
  graph: {layout: icicle}
  stacks: off
filters:
  - ignore: '^poll '        # waiting is not work
tests:
  - name: lines merge, and waiting goes
    input: |
      bill (app.py:17) 2
      bill (app.py:18) 3
      poll (app.py:25) 9
    expect: |
      bill (app.py) 5
