description: Files, tables and variables
prompts:
- file://data/prompt.md
providers:
- echo
defaultTest: file://data/default.yaml
tests:
- file://tests/rows.csv
- file://tests/a.json
- file://tests/glob-*.yaml
- description: markdown prompt is untrimmed
  vars:
    text: x
  assert:
  - type: equals
    value: 'Say: x'
- description: vars from a file
  vars: data/who.yaml
  assert:
  - type: contains
    value: from vars file
- description: yaml var becomes JSON text
  vars:
    text: file://data/item.yaml
  assert:
  - type: contains
    value: '{"size":2,"name":"cup"}'
- description: list from a JSON file
  vars:
    text: beta alpha
  assert:
  - type: contains-all
    value: file://data/words.json
- description: schema from a YAML file
  providerOutput: '{"id": 1}'
  assert:
  - type: is-json
    value: file://data/shape.yaml
- description: named JavaScript export
  vars:
    text: hi!
  assert:
  - type: javascript
    value: file://checks/named.js:loud
- description: async module
  vars:
    text: hi
  assert:
  - type: javascript
    value: file://checks/later.mjs
- description: Python transform file
  vars:
    text: hi
  options:
    transform: file://checks/shout.py
  assert:
  - type: contains
    value: 'SAY: HI'
- description: Python file under its threshold
  vars:
    text: hi
  assert:
  - type: python
    value: file://checks/ratio.py
    config:
      of: 100
    threshold: 0.5
- description: Boolean var prints in lower case
  vars:
    text: true
  assert:
  - type: contains
    value: 'Say: true'
- description: whole float prints without a point
  vars:
    text: 2.0
  assert:
  - type: contains
    value: '2.0'
- description: field of an object var
  vars:
    text: Oslo
    user:
      city: Oslo
  assert:
  - type: contains
    value: '{{ user.city }}'
- description: condition in a value
  vars:
    text: big
    n: 9
  assert:
  - type: contains
    value: '{% if n > 5 %}big{% else %}small{% endif %}'
- description: load filter
  vars:
    text: '7'
    raw: '{"id": 7}'
  assert:
  - type: contains
    value: 'Say: {{ (raw | load).id }}'
- description: dump filter
  vars:
    text: '[1,2]'
    nums:
    - 1
    - 2
  assert:
  - type: contains
    value: '{{ nums | dump }}'
- description: expanded list with a default failure
  vars:
    text:
    - forbidden a
    - forbidden b
  assert:
  - type: contains
    value: Say
