# What the fuzzer starts from. Each entry is put into a small config. They are imported, and never run.
assertions:
  - {type: equals, value: {a: 1}, weight: 2, metric: same}
  - {type: not-icontains, value: "{{ q | upper }}", transform: output.trim()}
  - {type: contains-any, value: [a, 1]}
  - {type: icontains-all, value: "a, b"}
  - {type: starts-with, value: a}
  - {type: regex, value: '^\d+$'}
  - {type: is-json, value: {type: object, required: [a], properties: {a: {type: string, nullable: true}}}}
  - {type: contains-json, transform: JSON.parse(output).a}
  - {type: is-xml, value: {requiredElements: [a.b]}}
  - {type: is-sql, value: {databaseType: mysql}}
  - {type: is-refusal}
  - {type: word-count, value: {min: 1, max: 5}}
  - {type: levenshtein, value: a, threshold: 3}
  - {type: rouge-n, value: a b, threshold: 0.5}
  - {type: bleu, value: [a b]}
  - {type: similar, value: a, threshold: 0.8}
  - {type: latency, threshold: 100}
  - {type: cost, threshold: 0.1}
  - {type: finish-reason, value: stop}
  - {type: tool-call-f1, value: [f]}
  - {type: is-valid-openai-tools-call}
  - {type: javascript, value: "const n = output.length; n > context.vars.q.length", threshold: 0.5, config: {k: 1}}
  - {type: python, value: "import json\nreturn {'pass': '{{q}}' in output, 'score': 1}"}
  - {type: llm-rubric, value: It is kind., threshold: 0.7, provider: {id: "openai:test", config: {temperature: 0}}}
  - {type: g-eval, value: [Clear., Short.]}
  - {type: factuality, value: A fact.}
  - {type: model-graded-closedqa, value: Answers., rubricPrompt: "{{output}} {{rubric}}"}
  - {type: context-faithfulness, threshold: 0.9, contextTransform: output.context}
  - {type: assert-set, threshold: 0.5, assert: [{type: contains, value: a, weight: 0}, {type: not-equals, value: b}]}
configs:
  - prompts: [{raw: '[{"role": "system", "content": "{{q}}"}]', label: chat}, "{% for c in q %}{{c}}{% endfor %}"]
  - providers:
      - {id: "openai:chat:test", label: a, config: {temperature: 0, max_tokens: 9, response_format: {type: json_object}}}
      - {id: "anthropic:messages:test", prompts: [chat], config: {tools: [{name: f, input_schema: {type: object}}]}}
  - providers:
      - id: http
        config: {url: "http://127.0.0.1/{{q}}", method: POST, headers: {a: b}, body: {p: "{{prompt}}"}, transformResponse: "json.a[0]"}
  - providers: ["exec: python bot.py", {id: "python:bot.py", transform: output.trim()}]
  - defaultTest: {vars: {r: "{{q}}!"}, threshold: 0.5, assert: [{$ref: "#/assertionTemplates/a"}], options: {prefix: a, transform: output, provider: "openai:test"}}
    assertionTemplates: {a: {type: contains, value: "{{r}}"}}
  - scenarios: [{description: s, config: [{vars: {q: [a, b]}}], tests: [{metadata: {k: v}, assert: [{type: equals, value: a}]}]}]
  - tests: [{vars: {q: {a: [1]}}, providerOutput: given, provider: echo, options: {disableVarExpansion: true}}, "file://tests.csv"]
    evaluateOptions: {repeat: 2}
