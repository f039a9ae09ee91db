description: JavaScript, Python and transforms
prompts:
- '{{text}}'
providers:
- echo
tests:
- description: js return on one line
  vars:
    text: abc
  assert:
  - type: javascript
    value: return output.length === 3
- description: js semicolon at the end
  vars:
    text: abc
  assert:
  - type: javascript
    value: output.includes('b');
- description: js let and several statements
  vars:
    text: a,b
  assert:
  - type: javascript
    value: let p = output.split(','); const n = p.length; n === 2
- description: js one line with a last newline
  vars:
    text: abc
  assert:
  - type: javascript
    value: "output.length === 3\n"
- description: js small positive number
  vars:
    text: abc
  assert:
  - type: javascript
    value: '0.01'
- description: js NaN
  vars:
    text: abc
  assert:
  - type: javascript
    value: Number(output)
- description: js text true
  vars:
    text: abc
  assert:
  - type: javascript
    value: "'true'"
- description: js null
  vars:
    text: abc
  assert:
  - type: javascript
    value: output.match(/z/)
- description: js object that fails with a high score
  vars:
    text: abc
  assert:
  - type: javascript
    value: "({pass: false, score: 1, reason: 'no'})"
- description: js parses JSON
  vars:
    text: '{"items": [1, 2]}'
  assert:
  - type: javascript
    value: "const d = JSON.parse(output);\nreturn d.items.every(n => n > 0);"
- description: js catches its own error
  vars:
    text: oops
  assert:
  - type: javascript
    value: "try {\n  JSON.parse(output);\n  return true;\n} catch (e) {\n  return false;\n}"
- description: js reads the prompt
  vars:
    text: abc
  assert:
  - type: javascript
    value: context.prompt === output
- description: js reads config
  vars:
    text: abc
  assert:
  - type: javascript
    value: output.length <= context.config.most
    config:
      most: 3
- description: js number var stays a number
  vars:
    text: abc
    n: 3
  assert:
  - type: javascript
    value: context.vars.n === 3
- description: js reads test metadata
  vars:
    text: abc
  metadata:
    kind: short
  assert:
  - type: javascript
    value: context.test.metadata.kind === 'short'
- description: js logs
  vars:
    text: abc
  assert:
  - type: javascript
    value: "console.log(output);\nreturn true;"
- description: not-javascript text result
  vars:
    text: abc
  assert:
  - type: not-javascript
    value: output
- description: python context vars
  vars:
    text: abc
    want: b
  assert:
  - type: python
    value: context['vars']['want'] in output
- description: python imports re
  vars:
    text: a1
  assert:
  - type: python
    value: "import re\nreturn bool(re.search(r'\\d', output))"
- description: python match object
  vars:
    text: a1
  assert:
  - type: python
    value: "import re\nreturn re.search(r'\\d', output)"
- description: python text of a number
  vars:
    text: abc
  assert:
  - type: python
    value: "'0.4'"
    threshold: 0.5
- description: python dict without reason
  vars:
    text: abc
  assert:
  - type: python
    value: "{'pass': True, 'score': 1}"
- description: python list
  vars:
    text: abc
  assert:
  - type: python
    value: '[1]'
- description: not-python false
  vars:
    text: abc
  assert:
  - type: not-python
    value: len(output) > 5
- description: transform trims then equals
  vars:
    text: '  Yes '
  options:
    transform: output.trim().toLowerCase()
  assert:
  - type: equals
    value: yes
- description: transform of several lines
  vars:
    text: a|b
  options:
    transform: "const p = output.split('|');\nreturn p[1];"
  assert:
  - type: equals
    value: b
- description: transform gives a number
  vars:
    text: abcd
  options:
    transform: output.length
  assert:
  - type: equals
    value: '4'
  - type: javascript
    value: output === 4
- description: transform reads vars
  vars:
    text: x
    end: '!'
  assert:
  - type: equals
    value: x!
    transform: output + context.vars.end
- description: transform gives null
  vars:
    text: x
  options:
    transform: 'null'
  assert:
  - type: not-contains
    value: y
- description: transform of a recorded output
  providerOutput: hi
  options:
    transform: output.toUpperCase()
  assert:
  - type: equals
    value: HI
