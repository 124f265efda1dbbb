# Every admitter reports the same pool, so its gauges are read with max. The rules assume one fleet.
groups:
  - name: skilleffect
    rules:
      - alert: SkillEffectOverBudget
        expr: max(skilleffect_pool_leased_bytes) > max(skilleffect_pool_budget_bytes)
        for: 15m
        labels: {severity: page}
        annotations:
          summary: Leases exceed the budget for longer than a lowered budget explains.

      - alert: SkillEffectPoolUnseen
        expr: absent(skilleffect_pool_budget_bytes)
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No admitter reports the pool, so no job starts.

      - alert: SkillEffectNoWorkers
        expr: max(skilleffect_pool_workers) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No worker offers a slot.

      - alert: SkillEffectDependencyDown
        expr: min by (dependency) (skilleffect_dependency_up) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A service cannot reach {{ $labels.dependency }}.

      - alert: SkillEffectNotPublishing
        expr: max(skilleffect_queue_jobs{stream="staged"}) > 0 unless sum(increase(skilleffect_jobs_total[2m])) > 0
        for: 3m
        labels: {severity: page}
        annotations:
          summary: Finished jobs get no verdict.

      - alert: SkillEffectPostconditionFailed
        expr: sum(increase(skilleffect_failures_total{code="postcondition"}[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: A result was withheld because it failed its postcondition.

      - alert: SkillEffectJobsLost
        expr: sum by (code) (increase(skilleffect_failures_total{code=~"infrastructure|internal"}[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: Jobs fail with the code {{ $labels.code }}, which is no fault of their programs.

      - alert: SkillEffectSlowQueue
        expr: histogram_quantile(0.9, sum by (le) (rate(skilleffect_queue_wait_seconds_bucket[10m]))) > 60
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: A tenth of the jobs wait over a minute to start.

      - alert: SkillEffectQueueFilling
        expr: max(skilleffect_queue_jobs{stream="proposals"}) > 4000
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Over 4,000 jobs wait, and a tenant is refused at 5,000.
