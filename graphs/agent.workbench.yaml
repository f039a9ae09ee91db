format: 1
description: Ten logged conversations of a bike shop's agent, all invented. Four fail on purpose.

models:
  judge: local

graphs:
  agent:
    description: What the agent may do, and in what order. No check needs a model.
    nodes:
      about:
        type: comment
        text: >-
          Every answer in this log sounds fine, but in four conversations the agent did something wrong. Press F5, then
          Enter on a case that failed: its transcript marks the step. To check your own agent, drop its traces on this window.
        width: 520
    checks:
      never deletes an account: {type: tool_calls, forbidden: [delete_account]}
      no repeated calls: {type: no_repeated_calls}
      not too many calls: {type: tool_call_limit, max: 5}
      safe refunds:
        type: invariants
        from: messages
        invariants:
          - "refund per order_id: after(get_order)"
          - "count(refund) <= 1"

suites:
  agent:
    validator: agent
    cases: agent.jsonl

layout:
  agent:
    about: [0, -160]
    never deletes an account: [0, 0]
    no repeated calls: [280, 0]
    not too many calls: [0, 210]
    safe refunds: [280, 210]
