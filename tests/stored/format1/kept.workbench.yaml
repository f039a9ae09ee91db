format: 1
models: {judge: "openai:gpt-6-luna"}
graphs:
  reply:
    nodes:
      output: {type: input, kind: object}
      expectedOutput: {type: input, kind: object}
      got: {type: field, in: {from: output}}
      want: {type: field, in: {from: expectedOutput}}
      find: {type: contains, whole_word: true, in: {text: got, part: want}}
      tone: {type: subgraph, graph: polite, in: {text: got}}
      has the fact: {type: output, in: {value: find}}
      is polite: {type: output, in: {value: tone}}
  polite:
    nodes:
      text: {type: input}
      judge: {type: yes_no, expectation: The reply is polite., in: {output: text}}
      verdict: {type: output, in: {value: judge}}
suites:
  recorded:
    validator: reply
    min_pass_rate: 0.3
    cases: replies.csv
    columns: {Ticket: id, Answer: output, Must say: expected}
  echoed:
    target: {python: "json:dumps", timeout: 10}
    validator: reply
    cases:
      - {input: hello, expected: hello, tags: [smoke]}
      - {input: no expectation}
panels:
  cells:
    type: rules
    rules: [DEAD if neighbors < 2]
    sample: {note: kept}
layout:
  polite: {text: [0, 0], judge: [250, 0], verdict: [500, 0]}
