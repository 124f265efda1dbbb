# For `promtool test rules`. Each alert is silent on a healthy fleet, and then fires.
rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - {series: 'skilleffect_pool_leased_bytes', values: 100x9 101x20}
      - {series: 'skilleffect_pool_budget_bytes', values: 100x30}
    alert_rule_test:
      - {alertname: SkillEffectOverBudget, eval_time: 20m, exp_alerts: []}
      - alertname: SkillEffectOverBudget
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: "Leases exceed the budget for longer than a lowered budget explains."}

  - interval: 1m
    input_series:
      - {series: 'skilleffect_pool_budget_bytes', values: 100x9 stale}
    alert_rule_test:
      - {alertname: SkillEffectPoolUnseen, eval_time: 9m, exp_alerts: []}
      - alertname: SkillEffectPoolUnseen
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: "No admitter reports the pool, so no job starts."}

  - interval: 1m
    input_series:
      - {series: 'skilleffect_pool_workers', values: 1x9 0x10}
    alert_rule_test:
      - {alertname: SkillEffectNoWorkers, eval_time: 9m, exp_alerts: []}
      - alertname: SkillEffectNoWorkers
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: "No worker offers a slot."}

  - interval: 1m
    input_series:
      - {series: 'skilleffect_dependency_up{dependency="redis",instance="a"}', values: 1x9 0x10}
      - {series: 'skilleffect_dependency_up{dependency="redis",instance="b"}', values: 1x20}
    alert_rule_test:
      - {alertname: SkillEffectDependencyDown, eval_time: 9m, exp_alerts: []}
      - alertname: SkillEffectDependencyDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: page, dependency: redis}
            exp_annotations: {summary: "A service cannot reach redis."}

  - interval: 1m
    input_series:
      - {series: 'skilleffect_queue_jobs{stream="staged"}', values: 3x30}
      - {series: 'skilleffect_jobs_total{outcome="published"}', values: 0+5x9 stale}
    alert_rule_test:
      - {alertname: SkillEffectNotPublishing, eval_time: 9m, exp_alerts: []}
      - alertname: SkillEffectNotPublishing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: "Finished jobs get no verdict."}

  - interval: 1m
    input_series:
      - {series: 'skilleffect_failures_total{code="postcondition"}', values: 0x9 1x10}
      - {series: 'skilleffect_failures_total{code="timeout"}', values: 0+1x20}
    alert_rule_test:
      - {alertname: SkillEffectPostconditionFailed, eval_time: 9m, exp_alerts: []}
      - alertname: SkillEffectPostconditionFailed
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations: {summary: "A result was withheld because it failed its postcondition."}

  - interval: 1m
    input_series:
      - {series: 'skilleffect_failures_total{code="infrastructure"}', values: 0x9 1x10}
      - {series: 'skilleffect_failures_total{code="timeout"}', values: 0+1x20}
    alert_rule_test:
      - {alertname: SkillEffectJobsLost, eval_time: 9m, exp_alerts: []}
      - alertname: SkillEffectJobsLost
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: ticket, code: infrastructure}
            exp_annotations: {summary: "Jobs fail with the code infrastructure, which is no fault of their programs."}

  - interval: 1m
    input_series:
      - {series: 'skilleffect_queue_wait_seconds_bucket{le="60"}', values: 0+10x15 150x30}
      - {series: 'skilleffect_queue_wait_seconds_bucket{le="300"}', values: 0+10x45}
      - {series: 'skilleffect_queue_wait_seconds_bucket{le="+Inf"}', values: 0+10x45}
    alert_rule_test:
      - {alertname: SkillEffectSlowQueue, eval_time: 15m, exp_alerts: []}
      - alertname: SkillEffectSlowQueue
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations: {summary: "A tenth of the jobs wait over a minute to start."}

  - interval: 1m
    input_series:
      - {series: 'skilleffect_queue_jobs{stream="proposals"}', values: 4000x9 4001x10}
    alert_rule_test:
      - {alertname: SkillEffectQueueFilling, eval_time: 9m, exp_alerts: []}
      - alertname: SkillEffectQueueFilling
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations: {summary: "Over 4,000 jobs wait, and a tenant is refused at 5,000."}
