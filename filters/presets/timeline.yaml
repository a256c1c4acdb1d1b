readers: [auto]
filters:
  - smooth: {id: timeline_smooth, window: 1}
  - min_count: {id: timeline_min_count, count: 2}
writers: [chrome]
