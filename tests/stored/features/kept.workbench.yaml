format: 1
models:
  judge: ["openai:small", "openai:gpt-6-luna"]
  writer: openai:gpt-6-luna
graphs:
  answers:
    checks:
      short: {type: length, unit: words, max: 5, min_pass_rate: 0.5}
      no apology: {type: contains, part: Sorry, not: true}
      helpful: {type: rubric, criteria: The answer helps., threshold: 3}
      grounded: {type: grounded}
      own: {type: check_group}
  talk:
    checks:
      manners:
        type: check_group
        checks:
          polite:
            type: contains
            part: please
            weight: 3
          brief:
            type: length
            unit: words
            max: 2
        threshold: 0.7
  agent:
    checks:
      no refund: {type: tool_calls, forbidden: [refund]}
      asked: {type: contains, part: order, from: {text: input}}
suites:
  answers:
    validator: answers
    cases: answers.csv
    columns:
      Question: input
      Answer: output
      Passage: context
  talk:
    variants:
      plain:
        target:
          prompt: Answer plainly.
      kind:
        target:
          prompt: Answer kindly.
        models:
          writer: openai:small
    validator: talk
    cases:
      - id: order
        turns: ["Where is my order?", It is number 7.]
        tags: [smoke]
  agent:
    validator: agent
    cases: traces.jsonl
