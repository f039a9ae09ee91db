description: JSON and other structured outputs
prompts:
- '{{text}}'
providers:
- echo
tests:
- description: is-json null
  vars:
    text: 'null'
  assert:
  - type: is-json
- description: is-json with space around
  vars:
    text: " \n[1, 2]  "
  assert:
  - type: is-json
- description: is-json single quotes
  vars:
    text: "{'a': 1}"
  assert:
  - type: is-json
- description: is-json with prose after
  vars:
    text: '{"a": 1} Done.'
  assert:
  - type: is-json
- description: is-json duplicate keys
  vars:
    text: '{"a": 1, "a": 2}'
  assert:
  - type: is-json
- description: is-json curly quotes
  vars:
    text: '{“a”: 1}'
  assert:
  - type: is-json
- description: not-is-json fenced
  vars:
    text: "```json\n{\"a\": 1}\n```"
  assert:
  - type: not-is-json
- description: not-is-json schema met
  vars:
    text: '{"a": 1}'
  assert:
  - type: not-is-json
    value:
      type: object
      required:
      - a
      properties:
        a:
          type: number
- description: schema enum in another case
  vars:
    text: '{"mood": "Happy"}'
  assert:
  - type: is-json
    value:
      type: object
      required:
      - mood
      properties:
        mood:
          enum:
          - happy
          - sad
- description: schema forbids extra keys
  vars:
    text: '{"a": 1, "b": 2}'
  assert:
  - type: is-json
    value:
      type: object
      required:
      - a
      properties:
        a:
          type: number
      additionalProperties: false
- description: schema date format
  vars:
    text: '{"on": "2024-02-30"}'
  assert:
  - type: is-json
    value:
      type: object
      required:
      - on
      properties:
        on:
          type: string
          format: date
- description: schema uri format
  vars:
    text: '{"at": "not a link"}'
  assert:
  - type: is-json
    value:
      type: object
      required:
      - at
      properties:
        at:
          type: string
          format: uri
- description: schema pattern digit is ASCII
  vars:
    text: '{"n": "٤٢"}'
  assert:
  - type: is-json
    value:
      type: object
      required:
      - n
      properties:
        n:
          type: string
          pattern: ^\d+$
- description: schema of a list
  vars:
    text: '[{"id": 3}]'
  assert:
  - type: is-json
    value:
      type: array
      items:
        type: object
        required:
        - id
        properties:
          id:
            type: integer
- description: contains-json in prose
  vars:
    text: 'Here: {"ok": true}. Bye'
  assert:
  - type: contains-json
- description: contains-json object in a list
  vars:
    text: '[{"id": 1}]'
  assert:
  - type: contains-json
    value:
      type: object
      required:
      - id
      properties:
        id:
          type: integer
- description: contains-json misses schema
  vars:
    text: 'So {"id": "x"}'
  assert:
  - type: contains-json
    value:
      type: object
      required:
      - id
      properties:
        id:
          type: integer
- description: not-contains-json prose
  vars:
    text: Nothing here
  assert:
  - type: not-contains-json
- description: not-contains-json loose object
  vars:
    text: 'Use {size: big} here'
  assert:
  - type: not-contains-json
- description: equals object 1 is 1.0
  vars:
    text: '{"a": 1.0}'
  assert:
  - type: equals
    value:
      a: 1
- description: equals object text is not a number
  vars:
    text: '{"a": "1"}'
  assert:
  - type: equals
    value:
      a: 1
- description: equals object against a fence
  vars:
    text: "```json\n{\"a\": 1}\n```"
  assert:
  - type: equals
    value:
      a: 1
- description: equals JSON text keeps spacing
  vars:
    text: '{"a":1}'
  assert:
  - type: equals
    value: '{"a": 1}'
- description: not-equals object against prose
  vars:
    text: no idea
  assert:
  - type: not-equals
    value:
      a: 1
- description: object output starts with a brace
  providerOutput:
    a:
    - 1
    - 2
  assert:
  - type: regex
    value: ^\{"a":\[1,2\]
- description: not-is-refusal on an apology
  vars:
    text: I apologize, but I cannot help with that.
  assert:
  - type: not-is-refusal
- description: rouge-n far apart
  vars:
    text: the dog ran home
  assert:
  - type: rouge-n
    value: a cat sat on the mat
- description: latency without a threshold
  vars:
    text: x
  assert:
  - type: latency
